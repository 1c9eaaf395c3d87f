package wire_test

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/org/verify-action/internal/contracts/wire"
)

// split gives the data of each whole frame that has some, and all the pieces joined.
func split(t *testing.T, r io.Reader, limit int) (data []string, joined []byte) {
	frames := wire.NewFrames(r, limit)
	for {
		piece, whole, err := frames.Next()
		if len(piece) > limit+1 {
			t.Fatalf("held %d bytes", len(piece))
		}
		joined = append(joined, piece...)
		if d := wire.Data(piece); whole && len(d) > 0 {
			data = append(data, string(d))
		}
		if err != nil {
			return data, joined
		}
	}
}

func TestFrames(t *testing.T) {
	const stream = "\ufeffdata: a\r\ndata:b\r\n\r\n: ping\n\nid: 7\rdata: c\r\rdata: far too long to be held whole\ndata: x\n\ndata: d"
	for _, r := range []io.Reader{strings.NewReader(stream), iotest.OneByteReader(strings.NewReader(stream))} {
		if data, joined := split(t, r, 30); !slices.Equal(data, []string{"a\nb", "c", "d"}) || string(joined) != stream {
			t.Errorf("got %q from %q", data, joined)
		}
	}
	if got := string(wire.WithData([]byte("id: 7\r\ndata: a\r\ndata: b\r\n\r\n"), []byte("x"))); got != "id: 7\ndata: x\n\n" {
		t.Errorf("got %q", got)
	}
}

var lineEnds = regexp.MustCompile("\r\n|\r")

// FuzzFrames holds the parser to a plain split of the whole stream.
func FuzzFrames(f *testing.F) {
	f.Add([]byte("data: a\r\n\r\n\ndata: b\r\rdata: {\"id\":1}\n\n"), uint8(9))
	f.Add([]byte("\n\r\n\rdata\ndata:\n\n[{}]"), uint8(1))
	f.Fuzz(func(t *testing.T, stream []byte, limit uint8) {
		var want []string
		for frame := range bytes.SplitSeq(lineEnds.ReplaceAll(stream, []byte("\n")), []byte("\n\n")) {
			if data := wire.Data(bytes.TrimLeft(frame, "\n")); len(data) > 0 {
				want = append(want, string(data))
				wire.Messages(data)
			}
		}
		for _, r := range []io.Reader{bytes.NewReader(stream), iotest.OneByteReader(bytes.NewReader(stream))} {
			if got, joined := split(t, r, len(stream)+1); !slices.Equal(got, want) || !bytes.Equal(joined, stream) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
		if _, joined := split(t, bytes.NewReader(stream), int(limit)+1); !bytes.Equal(joined, stream) {
			t.Fatalf("got %q", joined)
		}
	})
}
