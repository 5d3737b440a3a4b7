package capture

import (
	"encoding/binary"
	"image"
	"io"
	"math"
	"slices"
	"time"
)

// The ids of Matroska's elements, from RFC 9559.
const (
	idEBML, idDocType, idDocTypeVersion, idDocTypeReadVersion = 0x1A45DFA3, 0x4282, 0x4287, 0x4285

	idSegment, idInfo, idTimestampScale, idDuration = 0x18538067, 0x1549A966, 0x2AD7B1, 0x4489
	idMuxingApp, idWritingApp                       = 0x4D80, 0x5741

	idTracks, idTrackEntry, idTrackNumber, idTrackUID, idTrackType = 0x1654AE6B, 0xAE, 0xD7, 0x73C5, 0x83
	idCodec, idDefaultDuration, idVideo, idWidth, idHeight         = 0x86, 0x23E383, 0xE0, 0xB0, 0xBA

	idCues, idCuePoint, idCueTime, idCuePositions, idCueTrack, idCueCluster = 0x1C53BB6B, 0xBB, 0xB3, 0xB7, 0xF7, 0xF1

	idCluster, idTimestamp, idSimpleBlock = 0x1F43B675, 0xE7, 0xA3
)

// frameOverhead is an upper bound on what the container adds to one frame.
const frameOverhead = 128

// writeMatroska writes JPEG frames as one track, in which each is shown until the next. Sizes and numbers all take
// eight bytes, so that every position is known before anything is written.
func writeMatroska(out io.Writer, pictures io.ReaderAt, frames []videoFrame, size image.Point, length time.Duration) error {
	const track, isVideo, app = 1, 1, "webpuppet-mcp"
	head := slices.Concat(
		element(idInfo, number(idTimestampScale, int64(time.Millisecond)), element(idMuxingApp, []byte(app)), element(idWritingApp, []byte(app)),
			number(idDuration, int64(math.Float64bits(float64(length.Milliseconds()))))),
		element(idTracks, element(idTrackEntry,
			number(idTrackNumber, track), number(idTrackUID, track), number(idTrackType, isVideo), element(idCodec, []byte("V_MJPEG")),
			number(idDefaultDuration, int64(frameInterval)), element(idVideo, number(idWidth, int64(size.X)), number(idHeight, int64(size.Y))))),
	)
	cue := func(s videoFrame, position int64) []byte {
		return element(idCuePoint, number(idCueTime, s.at.Milliseconds()), element(idCuePositions, number(idCueTrack, track), number(idCueCluster, position)))
	}
	cuesSize := int64(len(frames) * len(cue(videoFrame{}, 0)))
	head = append(head, elementHeader(idCues, cuesSize)...)
	position := int64(len(head)) + cuesSize
	for _, s := range frames {
		head = append(head, cue(s, position)...)
		position += int64(len(clusterHead(s))) + s.size
	}
	kind := element(idEBML, element(idDocType, []byte("matroska")), number(idDocTypeVersion, 2), number(idDocTypeReadVersion, 2))
	if _, err := out.Write(slices.Concat(kind, elementHeader(idSegment, position), head)); err != nil {
		return err
	}
	for _, s := range frames {
		if _, err := out.Write(clusterHead(s)); err != nil {
			return err
		}
		if _, err := io.Copy(out, io.NewSectionReader(pictures, s.offset, s.size)); err != nil {
			return err
		}
	}
	return nil
}

// clusterHead is all that precedes a JPEG: a key frame of track 1, at the cluster's own time.
func clusterHead(s videoFrame) []byte {
	block := []byte{0x81, 0, 0, 0x80}
	inner := slices.Concat(number(idTimestamp, s.at.Milliseconds()), elementHeader(idSimpleBlock, int64(len(block))+s.size), block)
	return append(elementHeader(idCluster, int64(len(inner))+s.size), inner...)
}

func elementHeader(id uint32, size int64) []byte {
	name := binary.BigEndian.AppendUint32(nil, id)
	for name[0] == 0 {
		name = name[1:]
	}
	return binary.BigEndian.AppendUint64(name, 1<<56|uint64(size))
}

func element(id uint32, parts ...[]byte) []byte {
	content := slices.Concat(parts...)
	return append(elementHeader(id, int64(len(content))), content...)
}

func number(id uint32, value int64) []byte {
	return element(id, binary.BigEndian.AppendUint64(nil, uint64(value)))
}
