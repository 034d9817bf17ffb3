package mcpgateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"
)

// firstDirectID keeps the shortcut's ids apart from the SDK's, which count from
// 1. They are numbers of 32 bits, since not every server takes others.
const firstDirectID = 1 << 30

// direct is the shortcut's share of the connection to a program.
type direct struct {
	// in and client write each message whole, as an [os.File] does.
	in, client io.Writer
	ended      chan struct{}

	sent    atomic.Int64
	waiting sync.Map // id -> chan gjson.Result
}

// take reports whether it deals with a message from the program.
func (d *direct) take(line []byte) bool {
	if d.client == nil { // The shortcut does not use this connection.
		return false
	}
	method := gjson.GetBytes(line, "method")
	if method.Str == "notifications/progress" {
		// By way of the SDK, it could reach the client after its call's result.
		fmt.Fprintf(d.client, "%s\n", line)
		return true
	}
	id := gjson.GetBytes(line, "id").Int()
	if method.Exists() || id < firstDirectID {
		return false
	}
	if answer, ok := d.waiting.LoadAndDelete(id); ok {
		answer.(chan gjson.Result) <- gjson.ParseBytes(line)
	}
	return true
}

// call makes one tools/call request, and returns the whole response.
func (d *direct) call(ctx context.Context, params string) (gjson.Result, error) {
	id, answer := firstDirectID+d.sent.Add(1), make(chan gjson.Result, 1)
	d.waiting.Store(id, answer)
	defer d.waiting.Delete(id)
	if _, err := fmt.Fprintf(d.in, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":%s}`+"\n", id, params); err != nil {
		return gjson.Result{}, err
	}
	select {
	case response := <-answer:
		return response, nil
	case <-ctx.Done():
		fmt.Fprintf(d.in, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`+"\n", id)
		return gjson.Result{}, ctx.Err()
	case <-d.ended:
		if len(answer) > 0 { // It answered, and then ended.
			return <-answer, nil
		}
		return gjson.Result{}, errors.New("it ended")
	}
}

// program returns the way to an upstream that is a running program, and was greeted with initialize.
func (u *upstream) program() *direct {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.live == nil {
		return nil
	}
	return u.direct
}

func (u *upstream) setDirect(d *direct) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.direct = d
}

// callDirectly is [ask] for the shortcut.
func (u *upstream) callDirectly(ctx context.Context, params string) (gjson.Result, error) {
	if err := ctx.Err(); err != nil { // A check that was cut short may have failed open.
		return gjson.Result{}, err
	}
	program := u.program()
	if program == nil { // It has stopped while the call was held.
		if _, err := u.session(ctx); err != nil {
			return gjson.Result{}, err
		}
		program = u.program()
	}
	if program == nil {
		return gjson.Result{}, &downError{u.Name, errors.New("it ended")}
	}
	response, err := program.call(ctx, params)
	if err != nil {
		return response, &downError{u.Name, err}
	}
	return response, nil
}
