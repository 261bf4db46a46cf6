package llm

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/url"

	"loopagent/backend/base/phrase"
)

// userAgent replaces Go's own, which some gateways turn away.
const userAgent = "loopagent"

// Post sends JSON to a path below the base URL, and returns the body of a successful answer. It adds to header, and
// the target's own headers overrule it.
func (t Target) Post(ctx context.Context, path string, header http.Header, body []byte) (io.ReadCloser, error) {
	base, err := url.Parse(t.BaseURL)
	if err != nil { // the error quotes the address, which may hold a password
		return nil, NewError(Fatal, phrase.New("llm.badAddress", "the model's base URL is not an address; correct it"))
	}
	base.RawQuery = ""
	return t.send(ctx, http.MethodPost, base.JoinPath(path).String(), header, body)
}

// Send makes a plain request to the target's server, with its headers, and returns the body of a successful answer.
func (t Target) Send(ctx context.Context, method, address string, body []byte) (io.ReadCloser, error) {
	return t.send(ctx, method, address, http.Header{}, body)
}

func (t Target) send(ctx context.Context, method, address string, header http.Header, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, NewError(Fatal, phrase.Of(err))
	}
	request.Header = header
	header.Set("User-Agent", userAgent)
	if body != nil {
		header.Set("Content-Type", "application/json")
	}
	if t.Key != "" {
		header.Set("Authorization", "Bearer "+t.Key)
	}
	for name, value := range t.Headers {
		header.Set(name, value)
	}
	response, err := t.Client.Do(request)
	if err := Accepted(response, err); err != nil {
		return nil, err
	}
	return response.Body, nil
}

// Accepted returns nil if the server began to answer. It takes what an SDK or http.Client returned.
func Accepted(response *http.Response, err error) error {
	switch {
	case response != nil && response.StatusCode >= 300:
		return refused(response)
	case err != nil:
		return unreachable(err)
	}
	return nil
}

func refused(response *http.Response) *Error {
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody))
	if to := response.Header.Get("Location"); to != "" && response.StatusCode < 400 {
		failure := NewError(Fatal, phrase.New("llm.redirect",
			"the server redirects to %s; if you trust that address, use it instead", to))
		failure.Status = response.StatusCode
		return failure
	}
	return Classify(response.StatusCode, response.Header, body)
}

func unreachable(err error) *Error {
	kind := Retryable
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		kind = Fatal
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		if address, parseErr := url.Parse(request.URL); parseErr == nil {
			return NewError(kind, phrase.New("llm.unreachableHost", "cannot reach %s: %v", address.Host, request.Err))
		}
	}
	return NewError(kind, phrase.New("llm.unreachable", "cannot reach the server: %v", err))
}
