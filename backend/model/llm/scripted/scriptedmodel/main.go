// Command scriptedmodel serves the scripted model to tests that are not written in Go.
// It prints its address as its first line, and exits when it is told to.
//
//	POST /control/script         {"steps": [Step…], "then": Step, "summarise": Step, "routes": {"/path": "body"}} starts afresh
//	POST /control/add            [Step…] appends to the script
//	POST /control/release/NAME   lets go of the steps with "hold": NAME
//	GET  /control/requests       {"requests": [{wire, header, body, text, news}…], "summaries": […], "faults": […]}
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"loopagent/backend/model/llm/scripted"
)

func main() {
	port := flag.Int("port", 0, "the port on 127.0.0.1; 0 picks a free one")
	flag.Parse()
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", *port))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s\n", listener.Addr())
	log.Fatal((&http.Server{Handler: control(), ReadHeaderTimeout: time.Minute}).Serve(listener))
}

func control() http.Handler {
	var model atomic.Pointer[scripted.Server]
	model.Store(scripted.New())
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { model.Load().ServeHTTP(w, r) })
	mux.HandleFunc("POST /control/script", decoding(func(s script) { model.Store(s.server()) }))
	mux.HandleFunc("POST /control/add", decoding(func(steps []scripted.Step) { model.Load().Add(steps...) }))
	mux.HandleFunc("POST /control/release/{name}", func(_ http.ResponseWriter, r *http.Request) {
		model.Load().Release(r.PathValue("name"))
	})
	mux.HandleFunc("GET /control/requests", func(w http.ResponseWriter, _ *http.Request) {
		s := model.Load()
		_ = json.NewEncoder(w).Encode(map[string]any{
			"requests": readable(s.Requests()), "summaries": readable(s.Summaries()), "faults": append([]string{}, s.Faults()...),
		})
	})
	return mux
}

type script struct {
	Steps     []scripted.Step   `json:"steps"`
	Then      *scripted.Step    `json:"then"`
	Summarise *scripted.Step    `json:"summarise"`
	Routes    map[string]string `json:"routes"`
}

func (s script) server() *scripted.Server {
	server := scripted.New(s.Steps...)
	if s.Then != nil {
		server.Then(*s.Then)
	}
	if s.Summarise != nil {
		server.Summarise(*s.Summarise)
	}
	for path, body := range s.Routes {
		server.Serve(path, body)
	}
	return server
}

func decoding[T any](use func(T)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var value T
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&value); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		use(value)
	}
}

type request struct {
	scripted.Request
	Text string `json:"text"`
	News string `json:"news"`
}

func readable(requests []scripted.Request) []request {
	all := make([]request, len(requests))
	for i, r := range requests {
		all[i] = request{r, r.Text(), r.News()}
	}
	return all
}
