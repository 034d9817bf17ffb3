package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/vanzik/vanzik/internal/enforce/relay"
	"github.com/vanzik/vanzik/settingsedit"
)

// longestInput is how long an input may take that keeps coming, as on a busy machine.
const longestInput = time.Minute

// limitError says that a limit cut the input short. Were that no verdict,
// padding would get any call past a hook that fails open.
type limitError string

func (e limitError) Error() string { return string(e) }

// ReadInput returns a hook's whole payload, within the limits of size and time.
func ReadInput(ctx context.Context, stdin io.Reader, from relay.Progress) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, longestInput)
	defer cancel()
	chunks, failed := make(chan []byte), make(chan error, 1)
	go func() {
		if err := sendChunks(ctx, stdin, chunks); ctx.Err() == nil {
			failed <- err
		}
	}()

	// The relay may have sat out the silence already, and the input may have ended just then.
	const grace = 500 * time.Millisecond
	silence := time.NewTimer(max(grace, relay.InputTimeout-from.Waited))
	parts, size := from.Input, 0
	for _, part := range parts {
		size += len(part)
	}
	if size > 0 {
		silence.Reset(relay.InputTimeout)
	}
	for size <= relay.MaxPayload {
		select {
		case chunk := <-chunks:
			parts, size = append(parts, chunk), size+len(chunk)
			silence.Reset(relay.InputTimeout)
		case err := <-failed:
			return bytes.Join(parts, nil), err
		case <-silence.C:
			return unended(bytes.Join(parts, nil))
		case <-ctx.Done():
			if errors.Is(ctx.Err(), context.DeadlineExceeded) {
				return nil, limitError(fmt.Sprintf("its input did not end within %v", longestInput))
			}
			return nil, errors.New("it was interrupted")
		}
	}
	return nil, limitError(fmt.Sprintf("its input is over %d MiB", relay.MaxPayload>>20))
}

// sendChunks passes on what it reads, until the input or ctx ends.
func sendChunks(ctx context.Context, input io.Reader, chunks chan<- []byte) error {
	var buffer []byte
	for next := 4 << 10; ; {
		if len(buffer) == 0 {
			buffer, next = make([]byte, next), 256<<10
		}
		n, err := input.Read(buffer)
		if n > 0 {
			select {
			case chunks <- buffer[:n]:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		buffer = buffer[n:]
	}
}

// unended judges an input that has fallen silent without ending.
func unended(input []byte) ([]byte, error) {
	message := fmt.Sprintf("its input did not end within %v", relay.InputTimeout)
	switch {
	case len(input) == 0:
		return nil, errors.New(message)
	case json.Valid(settingsedit.TrimBOM(input)):
		return input, nil // The agent only forgot to close it.
	}
	return nil, limitError(message)
}
