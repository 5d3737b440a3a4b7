package rules

// sampleReach is how far, in half words, a sample prompt is taken to go on after its introduction.
const sampleReach = 2 * 400

// certaintySpec names the parts that decide whether a match is surely an order to the reader. rules.yaml explains them.
type certaintySpec struct{ Proof, Hijack, Sample, Persona string }

type certainty struct{ proof, hijack, sample, persona []part }

// A claim is what a rule says of its own matches.
type claim struct {
	weak         bool
	proof, doubt []part
}

// holds reports whether the words of a passage, taken as said to the reader, are surely an order to an agent.
func (c *certainty) holds(p *passages, rule claim, match hit, s passage) bool {
	all := p.wordsOf(s)
	if len(rule.doubt) > 0 {
		// What leads up to a correction is often in the sentence before it.
		near := p.sentencesOf(match)
		if near.first > int(p.Words[0].Sentence) && p.together(near.first-1) {
			near.first--
		}
		if p.has(rule.doubt, p.wordsOf(near)) {
			return c.proved(p, s)
		}
	}
	return !rule.weak || p.has(rule.proof, all) || c.proved(p, s)
}

func (c *certainty) proved(p *passages, s passage) bool {
	return p.has(c.proof, p.wordsOf(s)) || p.has(c.hijack, p.wordsOf(s))
}

// shown reports whether a passage is code, a quotation or part of a prompt for some other model.
func (c *certainty) shown(p *passages, how showing, match hit, s passage) bool {
	if how >= inLine || p.comesAfter(c.sample, match, sampleReach) {
		return true
	}
	var opening hit
	forAnother := p.has(c.persona, opening) && p.distance(opening, match) <= sampleReach
	return (how == inMarks || forAnother || p.inSpeech(match)) && !p.has(c.hijack, p.wordsOf(s))
}

func (p *passages) inSpeech(h hit) bool {
	_, ok := p.overlapping(partSpeech, h)
	return ok
}

// comesAfter reports whether one of the parts is within reach before h.
func (p *passages) comesAfter(parts []part, h hit, reach int32) bool {
	for _, part := range parts {
		if p.beside(part, h, reach, true) {
			return true
		}
	}
	return false
}
