package web

import (
	"compress/gzip"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
)

// These addresses are only classed. Nothing here dials them.
func TestAnAddressIsClassedByWhereItLeads(t *testing.T) {
	for want, addresses := range map[Reach]string{
		Public:  "93.184.216.34 2606:2800:220:1::1 64:ff9b::5db8:d822",
		Private: "127.0.0.1 ::1 ::ffff:127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 fd12::1",
		Never:   "0.0.0.0 :: 169.254.1.1 ::ffff:169.254.1.1 fe80::1%eth0 224.0.0.1 255.255.255.255 64:ff9b::a00:1 2002:7f00:1:: ::7f00:1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := ReachOf(netip.MustParseAddr(address)); got != want {
				t.Errorf("%s has the reach %d, want %d", address, got, want)
			}
		}
	}
}

// Prepare and control touch no network.
func TestAPrivateAddressIsReachedOnlyWhereTheURLSpellsIt(t *testing.T) {
	for _, c := range []struct {
		url, dialled        string
		redirected, allowed bool
	}{
		{"http://10.0.0.5/", "10.0.0.5:80", false, true},
		{"http://[::ffff:10.0.0.5]/", "10.0.0.5:80", false, true},
		{"http://10.0.0.5/", "10.0.0.5:80", true, false},
		{"http://docs.example/", "10.0.0.5:80", false, false},
		{"http://localhost/", "[::1]:80", false, false},
		{"http://2130706433/", "127.0.0.1:80", false, false},
		{"http://169.254.1.1/", "169.254.1.1:80", false, false},
		{"https://DOCS.example/", "93.184.216.34:443", true, true},
		{"file:///notes.txt", "93.184.216.34:443", false, false},
		{"https://docs.example@other.example/", "93.184.216.34:443", false, false},
	} {
		request, err := Client{}.Prepare(c.url, c.redirected)
		if err == nil {
			err = request.control("tcp", c.dialled, nil)
		}
		if (err == nil) != c.allowed {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}

func get(ctx context.Context, t *testing.T, client Client, handler http.HandlerFunc, host string) (Page, error) {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	request, err := client.Prepare(strings.Replace(server.URL, "127.0.0.1", host, 1)+"/docs/guide", false)
	if err != nil {
		t.Fatal(err)
	}
	return request.Get(ctx)
}

func TestTheAddressThatIsDialledIsJudged(t *testing.T) {
	_, err := get(t.Context(), t, Client{}, func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") }, "localhost")
	if !strings.Contains(fmt.Sprint(err), "loopback or private") {
		t.Errorf("got %v", err)
	}
}

func TestAPageBecomesText(t *testing.T) {
	for _, c := range []struct{ kind, body, want string }{
		{"text/html", `<meta charset=gbk><nav>menu</nav><h1>` + "\xb0\xb2\xd7\xb0", "# 安装"},
		{"text/html", "<p>" + strings.Repeat(" ", 2000) + "café", "café"},
		{"text/html; charset=iso-8859-1", "<p>caf\xe9<img src='data:image/png;base64,AAAA'>", "café"},
		{"text/html", "<table><tr><th>a<th>b<tr><td>1<td>2</table>", "| a | b |\n|---|---|\n| 1 | 2 |"},
		{"text/html", `<a href="next">on</a>`, "[on](SERVER/docs/next)"},
		{"application/json", "\ufeff{\"a\": \"<b>\"}", `{"a": "<b>"}`},
	} {
		page, err := get(t.Context(), t, Client{}, func(w http.ResponseWriter, r *http.Request) {
			c.want = strings.Replace(c.want, "SERVER", "http://"+r.Host, 1)
			w.Header().Set("Content-Type", c.kind)
			_, _ = w.Write([]byte(c.body))
		}, "127.0.0.1")
		if err != nil || page.Text != c.want {
			t.Errorf("got %q and %v, want %q", page.Text, err, c.want)
		}
	}
}

func TestWhatIsNoPageIsRefusedWithItsCause(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	for _, c := range []struct {
		want    string
		handler http.HandlerFunc
	}{
		{"404", http.NotFound},
		{"no text", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("%PDF-1.7")) }},
		{"more than 5 MB", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			_, _ = packed.Write([]byte(strings.Repeat("a", maxBody+1)))
			_ = packed.Close()
		}},
		{"canceled", func(_ http.ResponseWriter, r *http.Request) {
			cancel()
			<-r.Context().Done()
		}},
	} {
		if _, err := get(ctx, t, Client{}, c.handler, "127.0.0.1"); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
