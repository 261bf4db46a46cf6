package mcp

import (
	"context"
	"errors"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"loopagent/backend/base/form"
	"loopagent/backend/base/phrase"
)

// maxForms bounds how often a server may ask during one request.
const maxForms = 20

// Asker puts a form to the person, until ctx ends. It is called on the goroutine that made the call.
type Asker func(ctx context.Context, asked form.Form) form.Reply

// asking is a form on its way to an Asker. Its reply channel is closed if the server has asked too often.
type asking struct {
	form  form.Form
	reply chan form.Reply
	// wanted ends if the server withdraws the form.
	wanted context.Context
}

func (q asking) putTo(ctx context.Context, ask Asker) form.Reply {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(q.wanted, cancel)()
	return ask(ctx, q.form)
}

// elicitor answers the forms of one connection.
type elicitor struct {
	server *server
	conn   *connection
}

// Elicit implements client.ElicitationHandler.
func (e elicitor) Elicit(ctx context.Context, request protocol.ElicitationRequest) (*protocol.ElicitationResult, error) {
	s := e.server
	asked, err := readForm(s.name(), request.Params, &e.conn.order)
	if err != nil {
		s.log.Note("refused a form: %v", err)
		return nil, err
	}
	reply, err := e.put(ctx, asked)
	if err != nil {
		return nil, err
	}
	result := &protocol.ElicitationResult{}
	result.Action = protocol.ElicitationResponseAction(reply.Action)
	if reply.Action == form.Accept && asked.URL == "" {
		result.Content, _ = asked.Read(reply.Values) // the Asker has checked them
	}
	return result, nil
}

func (e elicitor) put(ctx context.Context, asked form.Form) (form.Reply, error) {
	p := pendingIn(ctx)
	if p == nil { // over stdio, a server cannot say which request a form belongs to
		p = e.conn.oldest()
	}
	if p == nil {
		e.server.log.Note("declined a form that came outside any call: %s", asked.Message)
		return form.Reply{Action: form.Decline}, nil
	}
	question := asking{asked, make(chan form.Reply, 1), ctx}
	select {
	case p.forms <- question:
	case <-ctx.Done():
		return form.Reply{Action: form.Cancel}, nil
	case <-p.over:
		return form.Reply{Action: form.Cancel}, nil
	}
	reply, answered := <-question.reply
	if !answered {
		return reply, phrase.Errorf("mcp.tooManyForms", "the server asked more than %d times in one call", maxForms)
	}
	return reply, nil
}

// attend puts a request's forms to the person until ctx ends. The request's time stands still while one is open.
func (s *server) attend(ctx context.Context, p *pending, ask Asker) {
	for asked := 0; ; asked++ {
		select {
		case <-ctx.Done():
			return
		case question := <-p.forms:
			switch {
			case asked >= maxForms:
				close(question.reply)
			case ask == nil:
				s.log.Note("declined a form, since only a tool's call can ask: %s", question.form.Message)
				question.reply <- form.Reply{Action: form.Decline}
			default:
				p.hold(true)
				question.reply <- question.putTo(ctx, ask)
				p.hold(false)
			}
		}
	}
}

// visited reports whether a request was refused until some pages are visited, and the person has now been to them.
func (s *server) visited(ctx context.Context, refusal error, ask Asker) bool {
	required, _ := errors.AsType[protocol.URLElicitationRequiredError](refusal)
	pages := required.Elicitations
	if ask == nil || len(pages) == 0 || len(pages) > maxForms {
		return false
	}
	for _, page := range pages {
		asked, err := readForm(s.name(), page, &fieldOrder{})
		if err != nil || asked.URL == "" || ask(ctx, asked).Action != form.Accept {
			return false
		}
	}
	return true
}
