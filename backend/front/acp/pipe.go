package acp

import (
	"bufio"
	"bytes"
	"cmp"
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

// relay hands the editor's messages on, and refuses those that are too long.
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
		if len(line) < maxMessage {
			_, _ = to.Write(line)
		} else {
			_, _ = fmt.Fprintf(p, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":"a message holds at most %d MB"}}`+"\n",
				cmp.Or(gjson.GetBytes(line, "id").Raw, "null"), codeInvalid, maxMessage>>20)
		}
		line = nil
		if err != nil {
			return err
		}
	}
}
