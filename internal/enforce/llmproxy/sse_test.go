package llmproxy

import (
	"bytes"
	"io"
	"slices"
	"testing"
	"testing/iotest"
)

// However a stream is cut into pieces, it gives the same events, and they add up to the stream.
func FuzzEvents(f *testing.F) {
	f.Add([]byte("event: a\r\ndata: {\"x\":\r\ndata:1}\r\n\r\n: comment\r\rdata: [DONE]"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		read := func(r io.Reader) (raw []byte, data []string) {
			for e, err := range events(r) {
				if err != nil {
					t.Fatal(err)
				}
				raw, data = append(raw, e.raw...), append(data, e.name, string(e.data))
			}
			return raw, data
		}
		raw, whole := read(bytes.NewReader(stream))
		if _, cut := read(iotest.OneByteReader(bytes.NewReader(stream))); !bytes.Equal(raw, stream) || !slices.Equal(whole, cut) {
			t.Fatalf("%q, but byte by byte %q", whole, cut)
		}
	})
}
