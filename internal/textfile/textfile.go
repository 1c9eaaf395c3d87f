// Package textfile reads text the way editors save it: UTF-8 or UTF-16, with or
// without a byte order mark, with any line ending.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Read reads a file of at most limit bytes and decodes it.
func Read(path string, limit int) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, int64(limit)+1))
	if err != nil {
		return "", err
	}
	if len(data) > limit {
		return "", fmt.Errorf("%s is larger than the limit of %d KiB", path, limit>>10)
	}
	text, err := Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// Decode gives the text as UTF-8 with "\n" line endings and no byte order mark.
func Decode(data []byte) (string, error) {
	if order, ok := utf16Order(data); ok {
		decoded, err := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data)
		if err != nil {
			return "", fmt.Errorf("reading it as UTF-16: %w", err)
		}
		data = decoded
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return "", errors.New("this is not a text file; save it as UTF-8")
	}
	text := newlines.Replace(strings.TrimLeft(string(data), "\ufeff"))
	if !utf8.ValidString(text) {
		for i, line := range strings.Split(text, "\n") {
			if !utf8.ValidString(line) {
				return "", fmt.Errorf("line %d is neither UTF-8 nor UTF-16; save the file as UTF-8", i+1)
			}
		}
	}
	return text, nil
}

// utf16Order recognises UTF-16 by its mark, or else by the zero bytes that
// spaces and line ends leave on one side of each pair.
func utf16Order(data []byte) (unicode.Endianness, bool) {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return unicode.LittleEndian, true
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return unicode.BigEndian, true
	case len(data)%2 != 0:
		return unicode.BigEndian, false
	}
	var zeros [2]int
	for i, b := range data {
		if b == 0 {
			zeros[i%2]++
		}
	}
	if utf8.Valid(data) && 8*(zeros[0]+zeros[1]) < len(data) {
		return unicode.BigEndian, false // a stray zero in UTF-8
	}
	if zeros[1] > 4*zeros[0] {
		return unicode.LittleEndian, true
	}
	return unicode.BigEndian, zeros[0] > 4*zeros[1]
}
