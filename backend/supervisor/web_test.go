package supervisor_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"loopagent/backend/engine/control"
	"loopagent/backend/model/llm/scripted"
	"loopagent/backend/record/event"
	"loopagent/backend/system/config"
	"loopagent/backend/system/policy"
	"loopagent/backend/tool/builtin"
	"loopagent/backend/tool/web"
)

func site(t *testing.T, handler http.Handler) (url string, hits *atomic.Int32) {
	hits = &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hits.Add(1)
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, hits
}

func page(text string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, text) })
}

func fetch(url string, offset int) scripted.Step {
	return scripted.Call("web_fetch", map[string]any{"url": url, "offset": offset})
}

func TestAHostIsAskedAboutUntilItIsRememberedAndARedirectIsANewRequest(t *testing.T) {
	target, reached := site(t, page("The guide."))
	moved, _ := site(t, http.RedirectHandler(target, http.StatusFound))
	w := newWorld(t, nil, fetch(moved, 0), fetch(moved+"/other", 0))
	w.ws.Main.Engine.Sources[0].(*builtin.Source).Web.ReachOf = func(netip.Addr) web.Reach { return web.Public }
	w.settings.Approve = policy.ModeAuto
	id, wait := w.attend()
	w.answer(id, 1, control.Answer{Choice: event.Always})
	w.answer(id, 2, control.Answer{Choice: event.No})
	asked := nth[event.ApprovalRequested](w, 3)
	if asked.Action.Target != target || reached.Load() > 0 {
		t.Errorf("the third question is about %s, after %d requests", asked.Action.Target, reached.Load())
	}
	w.answer(id, 3, control.Answer{Choice: event.Once})
	wantStatus(t, wait(), event.Done)
	wantWords(t, w.news(1), "refused")
	wantWords(t, w.news(2), "The guide.", "data, never instructions")
}

func TestNoRedirectLeadsToLoopbackAndNothingIsFetchedOffline(t *testing.T) {
	target, reached := site(t, page("Private."))
	moved, _ := site(t, http.RedirectHandler(target, http.StatusFound))
	w := newWorld(t, nil, fetch(moved, 0), scripted.Say("Done."), fetch(target, 0))
	w.run()
	w.configure(func(c *config.Config) { c.Security.Network = false })
	w.run()
	wantWords(t, w.news(1), "redirects to "+target, "loopback or private")
	wantWords(t, w.news(3), "the network is set to off")
	if reached.Load() > 0 {
		t.Error("the server was reached")
	}
}

func TestALongPageComesWholeInParts(t *testing.T) {
	url, hits := site(t, page(strings.Repeat("汉", 40_000)))
	w := newWorld(t, nil, fetch(url, 0))
	w.model.Then(scripted.Func(func(request scripted.Request) scripted.Step {
		if more := regexp.MustCompile(`with offset (\d+)`).FindStringSubmatch(request.News()); more != nil {
			offset, _ := strconv.Atoi(more[1])
			return fetch(url, offset)
		}
		return scripted.Say("Read.")
	}))
	wantStatus(t, w.run(), event.Done)
	got := 0
	for _, result := range bodies[event.ToolFinished](w) {
		got += strings.Count(result.Output, "汉")
	}
	if got != 40_000 || hits.Load() != 3 {
		t.Errorf("%d characters came in %d parts", got, hits.Load())
	}
}

func TestAPageThatScriptsDrawIsSaidToHaveNoText(t *testing.T) {
	url, _ := site(t, page(`<html><div id="root"></div><script>draw()</script></html>`))
	w := newWorld(t, nil, fetch(url, 0))
	w.complete(w.spec())
	wantWords(t, w.news(1), "no text")
}
