package language

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	// MaxText bounds a file that a server is given.
	MaxText = 2 << 20
	// idleAfter ends a server that nobody has asked, and of whose files the editor has none.
	idleAfter = 10 * time.Minute
	// pause lets a burst of typing end before diagnostics are asked for.
	pause        = 250 * time.Millisecond
	lookEvery    = 2 * time.Second
	askPatience  = 15 * time.Second
	pullPatience = 30 * time.Second
)

// buffer is a file in the editor. edition is the editor's own number for its text.
type buffer struct {
	text    string
	edition int
}

// Edit gives the servers a file as the editor has it. It returns at once, and reports whether one is meant for it.
// Of a file outside the checkout, such as a library's, a server answers questions but its problems are not asked for.
func (p *Pool) Edit(path, text string, edition int) (served bool) {
	if len(text) > MaxText || p.serverFor(path) == nil {
		p.Leave(path)
		return false
	}
	p.mu.Lock()
	if p.buffers == nil {
		p.buffers = map[string]buffer{}
	}
	_, known := p.buffers[path]
	p.buffers[path] = buffer{text, edition}
	p.mu.Unlock()
	p.Warm(path)
	if p.stir(); !known {
		p.changed()
	}
	return true
}

// Leave says that the editor has closed a file, or with no path all of them.
func (p *Pool) Leave(path string) {
	p.mu.Lock()
	maps.DeleteFunc(p.buffers, func(open string, _ buffer) bool { return path == "" || open == path })
	p.mu.Unlock()
	p.stir()
}

// Saved says that the editor has saved a file. Some servers check only then.
func (p *Pool) Saved(ctx context.Context, path string) {
	_ = p.forEditor(ctx, path, func(s *server, n *session) error { // its status says why not
		n.tell("textDocument/didSave", object{"textDocument": documentAt(path)})
		s.catchUp(ctx, n)
		return nil
	})
}

func (p *Pool) openBuffers() map[string]buffer {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.buffers)
}

// take waits for the turn. release must follow unless it reports false.
func (s *server) take(ctx context.Context) bool {
	select {
	case s.turn <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *server) release() { <-s.turn }

// mirror has the server's documents be the editor's files, and no others. The caller has the turn.
func (s *server) mirror(n *session) (open []string) {
	buffers := s.pool.openBuffers()
	s.mu.Lock()
	documents := maps.Clone(n.documents)
	s.mu.Unlock()
	for path := range documents {
		if _, inEditor := buffers[path]; !inEditor {
			s.drop(n, path)
		}
	}
	for path, buffer := range buffers {
		if !s.kind.serves(path) {
			continue
		}
		if s.pool.Files.Contains(path) {
			open = append(open, path)
		}
		if documents[path] == nil || documents[path].text != buffer.text {
			s.put(n, path, buffer.text)
		}
	}
	return open
}

// attend keeps the editor's files and their diagnostics current, until the server ends or has long been idle.
func (s *server) attend(n *session) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		<-n.conn.DisconnectNotify()
		cancel()
	}()
	for nextLook := time.Now().Add(lookEvery); ctx.Err() == nil; {
		stirred := s.pool.nextStir()
		if !s.take(ctx) {
			return
		}
		open := s.mirror(n)
		s.release()
		if began := time.Now(); len(open) > 0 && began.After(nextLook) {
			s.catchUp(ctx, n)
			nextLook = time.Now().Add(max(lookEvery, 100*time.Since(began))) // at most a hundredth of a core
		}
		if !s.refresh(ctx, n, open, stirred) {
			return
		}
		select {
		case <-stirred:
			time.Sleep(pause)
		case <-time.After(lookEvery):
		case <-ctx.Done():
		}
	}
}

// refresh asks for the diagnostics that are outdated, until there is news. It reports false once the server is idle.
func (s *server) refresh(ctx context.Context, n *session, open []string, stirred <-chan struct{}) bool {
	ctx, cancel := context.WithTimeout(ctx, pullPatience)
	defer cancel()
	go func() {
		select {
		case <-stirred:
			cancel()
		case <-ctx.Done():
		}
	}()
	s.mu.Lock()
	idle := len(open) == 0 && time.Since(n.used) > idleAfter
	if idle && s.current == n {
		s.current = nil
	}
	documents := maps.Clone(n.documents)
	open = slices.DeleteFunc(open, func(path string) bool { return documents[path] == nil || !documents[path].outdated })
	pulls := n.pulls
	s.mu.Unlock()
	slices.SortFunc(open, func(a, b string) int { return documents[b].version - documents[a].version }) // the one being typed in first
	if s.kind.rereadsOnSave && len(open) > 0 {
		n.tell("textDocument/didSave", object{"textDocument": documentAt(open[0])})
	}
	for _, path := range open {
		if !pulls {
			s.passBarrier(ctx, n, path, documents[path])
		} else if _, ok := s.diagnose(ctx, n, path); !ok && ctx.Err() != nil {
			s.mu.Lock()
			documents[path].outdated = true
			s.mu.Unlock()
		}
	}
	return !idle
}

// Problems are the diagnostics of one file.
type Problems struct {
	Path string `json:"path"`
	// Edition is that of the editor's text which they are about, or 0 if the file is not open.
	Edition     int          `json:"edition"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// Problems returns what the servers have found, by path. A file whose text has changed since has the edition -1.
func (p *Pool) Problems() []Problems {
	all, buffers := []Problems{}, p.openBuffers()
	for _, s := range p.all() {
		s.mu.Lock()
		if n := s.current; n != nil {
			paths := slices.AppendSeq(slices.Collect(maps.Keys(n.found)), maps.Keys(n.checked))
			slices.Sort(paths)
			for _, path := range slices.Compact(paths) {
				found, checked := n.found[path], n.checked[path]
				problems := Problems{Path: p.Files.Rel(path), Diagnostics: checked.diagnostics}
				if buffer, open := buffers[path]; open {
					problems.Diagnostics = checked.within(buffer.text)
					problems.Edition = buffer.edition
					if doc := n.documents[path]; doc == nil || doc.version != found.version || doc.text != buffer.text {
						problems.Edition = -1
					}
				}
				if problems.Diagnostics = joined(found.diagnostics, problems.Diagnostics); len(problems.Diagnostics) > 0 {
					all = append(all, problems)
				}
			}
		}
		s.mu.Unlock()
	}
	slices.SortFunc(all, func(a, b Problems) int { return strings.Compare(a.Path, b.Path) })
	return all
}
