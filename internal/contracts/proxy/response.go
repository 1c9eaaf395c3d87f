package proxy

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/org/verify-action/internal/contracts"
	"github.com/org/verify-action/internal/contracts/wire"
)

// readableEncodings gives those of the client's encodings that the verifier can read.
func readableEncodings(header http.Header) string {
	kept := []string{"identity"}
	for offer := range strings.SplitSeq(strings.Join(header.Values("Accept-Encoding"), ","), ",") {
		name, _, _ := strings.Cut(strings.TrimSpace(offer), ";")
		if strings.EqualFold(name, "gzip") || strings.EqualFold(name, "deflate") {
			kept = append([]string{strings.TrimSpace(offer)}, kept...)
		}
	}
	return strings.Join(kept, ", ")
}

func decompress(encoding string, body io.Reader) (io.Reader, error) {
	switch encoding {
	case "identity":
		return body, nil
	case "gzip":
		return gzip.NewReader(body)
	case "deflate":
		return zlib.NewReader(body)
	}
	return nil, fmt.Errorf("unknown content encoding %q", encoding)
}

// inspect is the ReverseProxy's ModifyResponse.
func (p *Proxy) inspect(resp *http.Response) error {
	x := exchangeOf(resp.Request)
	switch {
	case x == nil:
	case resp.StatusCode/100 != 2:
		x.giveUp(errorResult)
	case resp.StatusCode == http.StatusNoContent || resp.StatusCode == http.StatusAccepted && x.route == nil,
		wire.IsStream(resp.Header) && x.route != nil:
		x.giveUp(contracts.Unverified)
	case wire.IsStream(resp.Header):
		return x.filterStream(resp)
	default:
		return x.holdBody(resp)
	}
	return nil
}

// holdBody reads a response whole, judges it, and sends on its own bytes or a refusal.
func (x *exchange) holdBody(resp *http.Response) error {
	raw, err := readLimited(resp.Body, resp.ContentLength)
	if err != nil {
		return fmt.Errorf("it closed the connection in the middle of its answer: %w", err)
	}
	resp.Body = rejoin(raw, resp.Body)
	body := raw
	if encoding := wire.Encoding(resp.Header); encoding != "identity" && len(raw) <= contracts.MaxResponse {
		var plain io.Reader
		if plain, err = decompress(encoding, bytes.NewReader(raw)); err == nil {
			body, err = readLimited(plain, -1)
		}
	}
	if err != nil {
		x.unreadable(err)
		return nil
	}
	if len(body) > contracts.MaxResponse {
		x.giveUp(skippedLarge)
		return nil
	}
	status, replaced := x.judgeBody(resp.StatusCode, body)
	if replaced == nil {
		return nil
	}
	_ = resp.Body.Close()
	resp.StatusCode, resp.Body, resp.ContentLength = status, io.NopCloser(bytes.NewReader(replaced)), int64(len(replaced))
	resp.Header.Del("Content-Encoding")
	resp.Header.Del("ETag")
	resp.Header.Set("Cache-Control", "no-store")
	resp.Header.Set("Content-Type", "application/json")
	resp.Header.Set("Content-Length", strconv.Itoa(len(replaced)))
	return nil
}

func (x *exchange) unreadable(err error) {
	x.Log.Warn("a response could not be read, and went through", "error", err)
	x.giveUp(verifierError)
}

// readLimited reads up to one byte more than the verifier takes.
func readLimited(r io.Reader, size int64) ([]byte, error) {
	var data bytes.Buffer
	data.Grow(int(min(max(size, 0), contracts.MaxResponse)) + bytes.MinRead)
	_, err := data.ReadFrom(io.LimitReader(r, contracts.MaxResponse+1))
	return data.Bytes(), err
}

// filterStream sends a stream on frame by frame, uncompressed.
func (x *exchange) filterStream(resp *http.Response) error {
	encoding := wire.Encoding(resp.Header)
	if encoding != "identity" && encoding != "gzip" && encoding != "deflate" {
		x.unreadable(fmt.Errorf("unknown content encoding %q", encoding))
		return nil
	}
	plain, err := decompress(encoding, resp.Body)
	if err != nil {
		return fmt.Errorf("its stream is not valid %s: %w", encoding, err)
	}
	resp.Header.Del("Content-Encoding")
	resp.Header.Del("Content-Length")
	resp.ContentLength = -1
	resp.Body = &stream{x: x, frames: wire.NewFrames(plain, contracts.MaxResponse), body: resp.Body}
	return nil
}

// stream is an event stream in which breaking responses are replaced by errors.
type stream struct {
	x      *exchange
	frames *wire.Frames
	body   io.Closer
	// ready is what has been judged and not yet read, and err what follows it.
	ready []byte
	err   error
	// large is set once a frame was too large to tell what it held.
	large bool
}

func (s *stream) Read(p []byte) (int, error) {
	for len(s.ready) == 0 {
		if s.err != nil {
			return 0, s.err
		}
		var whole bool
		s.ready, whole, s.err = s.frames.Next()
		s.large = s.large || !whole
		if whole && len(s.x.waiting) > 0 {
			if replaced := s.x.judgeMessages(wire.Data(s.ready)); replaced != nil {
				s.ready = wire.WithData(s.ready, replaced)
			}
		}
	}
	n := copy(p, s.ready)
	s.ready = s.ready[n:]
	return n, nil
}

func (s *stream) Close() error {
	if s.large {
		s.x.giveUp(skippedLarge)
	}
	s.x.giveUp(upstreamError)
	return s.body.Close()
}
