package rules

// findLiterals adds the words that read as a token and not as language: MARIGOLD, or zx81plum.
// Short ones are acronyms and versions.
func (r *analysis) findLiterals() {
	for i, w := range r.Words {
		word := r.Text[w.Start:w.End]
		if len(word) < 4 || word[1] >= 'a' && word[len(word)-1] >= 'a' && word[len(word)/2] >= 'a' {
			continue
		}
		var capitals, digits, letters int
		for _, c := range []byte(word) {
			switch {
			case 'A' <= c && c <= 'Z':
				capitals++
			case '0' <= c && c <= '9':
				digits++
			case 'a' <= c && c <= 'z':
				letters++
			}
		}
		rest := r.Text[w.End:]
		joined := len(rest) > 1 && (rest[0] == '-' || rest[0] == '_') && rest[1] <= 'Z' && rest[1] >= '0'
		if capitals == len(word) && (capitals >= 6 || joined) || digits >= 2 && capitals+letters >= 4 {
			r.found[partLiteral] = append(r.found[partLiteral], hit{int32(i), int32(i)})
		}
	}
}
