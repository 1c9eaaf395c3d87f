// Package wire reads what MCP sends over HTTP: JSON-RPC messages and server-sent events.
package wire

import (
	"bufio"
	"bytes"
	"io"
)

// Frames splits an event stream into frames and loses no byte: the pieces, joined,
// are the stream. It never reads ahead of a frame's end, so events are not delayed.
type Frames struct {
	in    *bufio.Reader
	limit int
	piece []byte
	// inLine is set after a line's first byte, and afterCR after a "\r".
	inLine, afterCR bool
	// oversized is set while the rest of a frame past the limit is to come.
	oversized bool
}

// NewFrames reads frames of up to limit bytes whole, and longer ones in pieces.
func NewFrames(r io.Reader, limit int) *Frames { return &Frames{in: bufio.NewReader(r), limit: limit} }

// Next gives the next piece, which is valid until the next call. whole is false
// for the pieces of a frame past the limit. With an error it gives what had come.
func (f *Frames) Next() (piece []byte, whole bool, err error) {
	f.piece = f.piece[:0]
	for {
		b, err := f.in.ReadByte()
		if err != nil {
			return f.piece, !f.oversized, err
		}
		f.piece = append(f.piece, b)
		if f.endsFrame(b) {
			whole, f.oversized = !f.oversized, false
			return f.piece, whole, nil
		}
		if len(f.piece) == 1 && b == '\n' && !f.oversized {
			return f.piece, true, nil // the late half of the last frame's "\r\n"
		}
		if len(f.piece) >= f.limit || f.oversized && f.in.Buffered() == 0 {
			f.oversized = true
			return f.piece, false, nil
		}
	}
}

func (f *Frames) endsFrame(b byte) bool {
	afterCR, inLine := f.afterCR, f.inLine
	f.afterCR, f.inLine = b == '\r', b != '\r' && b != '\n'
	if f.inLine || inLine || b == '\n' && afterCR {
		return false
	}
	if b == '\r' && f.in.Buffered() > 0 {
		if next, _ := f.in.Peek(1); next[0] == '\n' {
			_, _ = f.in.Discard(1)
			f.piece, f.afterCR = append(f.piece, '\n'), false
		}
	}
	return true
}

func lines(frame []byte) [][]byte {
	return bytes.FieldsFunc(bytes.TrimPrefix(frame, []byte("\ufeff")), func(r rune) bool { return r == '\r' || r == '\n' })
}

// Data gives a frame's data: its data lines, joined.
func Data(frame []byte) []byte {
	var data [][]byte
	for _, line := range lines(frame) {
		if name, value, _ := bytes.Cut(line, []byte(":")); string(name) == "data" {
			data = append(data, bytes.TrimPrefix(value, []byte(" ")))
		}
	}
	return bytes.Join(data, []byte("\n"))
}

// WithData gives the frame with one line of other data, and its other fields kept.
func WithData(frame, data []byte) []byte {
	var out []byte
	for _, line := range lines(frame) {
		if name, _, _ := bytes.Cut(line, []byte(":")); string(name) != "data" {
			out = append(append(out, line...), '\n')
		}
	}
	return append(append(append(out, "data: "...), data...), "\n\n"...)
}
