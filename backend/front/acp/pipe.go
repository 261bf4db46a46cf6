package acp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"
)

// maxMessage is the longest line that the SDK reads. It would hang up on a longer one.
const maxMessage = 10 << 20

// pipe carries the SDK's messages, each of which is one write.
type pipe struct {
	mu      sync.Mutex
	out     io.Writer
	waiting map[sdk.SessionId]func()
}

func newPipe(out io.Writer) *pipe { return &pipe{out: out, waiting: map[sdk.SessionId]func(){}} }

// after calls then once the editor has been sent a session's ID.
func (p *pipe) after(id sdk.SessionId, then func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting[id] = then
}

func (p *pipe) Write(message []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	n, err := p.out.Write(message)
	for id, then := range p.waiting {
		if bytes.Contains(message, []byte(id)) {
			delete(p.waiting, id)
			go then()
		}
	}
	return n, err
}

// relay hands the editor's messages on, and refuses those that the SDK would hang up on, or drop in silence.
func (p *pipe) relay(in io.Reader, to io.Writer) error {
	lines := bufio.NewReader(in)
	var line []byte
	for {
		piece, err := lines.ReadSlice('\n')
		if len(line) < maxMessage {
			line = append(line, piece...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if code, why := faultIn(line); code != 0 {
			p.refuse(line, code, why)
		} else {
			_, _ = to.Write(line)
		}
		line = nil
		if err != nil {
			return err
		}
	}
}

func faultIn(line []byte) (code int, why string) {
	switch {
	case len(bytes.TrimSpace(line)) == 0:
		return 0, ""
	case len(line) >= maxMessage:
		return codeInvalid, fmt.Sprintf("a message holds at most %d MB", maxMessage>>20)
	case !json.Valid(line):
		return codeUnreadable, "the line is not JSON; send each message whole on one line"
	case gjson.GetBytes(line, "method").Str == "" && !isAnswer(line):
		return codeNoRequest, "a message is one JSON object, with a method, a result or an error"
	default:
		return 0, ""
	}
}

func isAnswer(line []byte) bool {
	return gjson.GetBytes(line, "result").Exists() || gjson.GetBytes(line, "error").Exists()
}

// refuse names the request if its ID can be read.
func (p *pipe) refuse(line []byte, code int, why string) {
	var id any
	switch found := gjson.GetBytes(line, "id"); {
	case isAnswer(line): // its ID is one of ours
	case found.Type == gjson.String, found.Type == gjson.Number && json.Valid([]byte(found.Raw)):
		id = found.Value()
	}
	_ = json.NewEncoder(p).Encode(map[string]any{"jsonrpc": "2.0", "id": id, "error": sdk.NewRequestError(code, why, nil)})
}
