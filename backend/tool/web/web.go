// Package web gets one page as text. It follows no redirect and uses no proxy, so that it can judge every address.
package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/idna"

	"loopagent/backend/tool"
)

const (
	// maxBody bounds a page once it is decompressed.
	maxBody  = 5 << 20
	maxURL   = 4000
	patience = 30 * time.Second
)

// Client makes requests. Its zero value is ready.
type Client struct {
	// ReachOf, if not nil, classes addresses in place of the function of that name.
	ReachOf func(netip.Addr) Reach
}

// Request is a page that may be asked for.
type Request struct {
	// URL has its host in lower case and in ASCII, as it is looked up.
	URL *url.URL

	reachOf func(netip.Addr) Reach
	// spelled is the address that the model itself wrote as the host, if it did.
	spelled netip.Addr
}

// Page is a page's text, or else where it has moved.
type Page struct{ Text, MovedTo string }

// Prepare reads a URL, and touches no network.
func (c Client) Prepare(raw string, redirected bool) (*Request, error) {
	target, err := url.Parse(strings.TrimSpace(raw))
	switch {
	case err != nil || len(raw) > maxURL || (target.Scheme != "http" && target.Scheme != "https") || target.Hostname() == "":
		return nil, tool.Errorf(tool.TypeError, "a URL begins with http:// or https://, names a host, and holds at most %d bytes", maxURL)
	case target.User != nil:
		return nil, tool.Errorf(tool.TypeError, "a URL with a user name or a password is not fetched")
	}
	target.Fragment, target.RawFragment = "", ""
	r := &Request{URL: target, reachOf: c.ReachOf}
	if r.reachOf == nil {
		r.reachOf = ReachOf
	}
	if address, err := netip.ParseAddr(target.Hostname()); err == nil {
		if !redirected {
			r.spelled = address.Unmap()
		}
		return r, r.judge(address)
	}
	name, err := idna.Lookup.ToASCII(target.Hostname())
	if err != nil {
		return nil, tool.Errorf(tool.TypeError, "%q is no host name: %w", target.Hostname(), err)
	}
	target.Host = strings.TrimSuffix(name+":"+target.Port(), ":")
	return r, nil
}

func (r *Request) judge(address netip.Addr) error {
	switch reach := r.reachOf(address); {
	case reach == Public || (reach == Private && address.Unmap() == r.spelled):
		return nil
	case reach == Private:
		return tool.Errorf(tool.PermissionError, "%s is a loopback or private address, which no host name and no redirect "+
			"may lead to. If the person's task needs it, write the address itself in the URL", address)
	default:
		return tool.Errorf(tool.PermissionError, "%s is a link-local or reserved address, which is never fetched", address)
	}
}

// control judges the address that is about to be dialled, whatever the name resolved to a moment ago.
func (r *Request) control(_, address string, _ syscall.RawConn) error {
	dialled, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	return r.judge(dialled.Addr())
}

// Get makes the request.
func (r *Request) Get(ctx context.Context) (Page, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	page, err := r.get(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = tool.Errorf(tool.Timeout, "the page took more than %s", patience)
	}
	return page, err
}

func (r *Request) get(ctx context.Context) (Page, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.URL.String(), nil)
	if err != nil {
		return Page{}, err
	}
	request.Header.Set("User-Agent", "LoopAgent")
	request.Header.Set("Accept", "text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5")
	dialer := net.Dialer{Control: r.control}
	transport := http.Transport{
		DialContext: dialer.DialContext, DisableKeepAlives: true, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: 256 << 10,
	}
	defer transport.CloseIdleConnections()
	response, err := transport.RoundTrip(request)
	if err != nil {
		return Page{}, err
	}
	defer func() { _ = response.Body.Close() }()
	if moved, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
		return Page{MovedTo: moved.String()}, nil
	}
	if code := response.StatusCode; code/100 != 2 {
		return Page{}, tool.Errorf(tool.NetworkError, "the server answered %d %s", code, http.StatusText(code))
	}
	tooLarge := fmt.Errorf("the page holds more than %d MB", maxBody>>20)
	if response.ContentLength > maxBody {
		return Page{}, tooLarge
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBody+1))
	if err != nil {
		return Page{}, tool.Errorf(tool.NetworkError, "reading the page: %w", err)
	}
	if len(body) > maxBody {
		return Page{}, tooLarge
	}
	text, err := textOf(ctx, body, response.Header.Get("Content-Type"), r.URL)
	return Page{Text: text}, err
}
