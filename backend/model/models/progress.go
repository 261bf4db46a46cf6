package models

import (
	"regexp"
	"strconv"
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/model/llm"
)

// readProgress takes the state of a download from llama-server's latest output, which names a percentage in some releases.
func readProgress(output string) Progress {
	progress := Progress{Status: phrase.Plain(llm.Clip(lastLines(output, 1), 160))}
	if found := regexp.MustCompile(`(\d{1,3})(?:\.\d+)?%`).FindStringSubmatch(progress.Status.Text); found != nil {
		progress.Done, _ = strconv.ParseInt(found[1], 10, 64)
		progress.Total = 100
	}
	return progress
}

// pullStatus gives a code to each stage that Ollama names.
func pullStatus(status string) phrase.Phrase {
	switch verb, what, _ := strings.Cut(status, " "); {
	case status == "pulling manifest":
		return phrase.New("download.manifest", "pulling manifest")
	case verb == "pulling" && what != "":
		return phrase.New("download.pulling", "pulling %s", what)
	case verb == "verifying":
		return phrase.New("download.verifying", "verifying %s", what)
	case verb == "writing", verb == "removing", verb == "success":
		return phrase.New("download.finishing", "%s", status)
	default:
		return phrase.Plain(status)
	}
}

func lastLines(output string, count int) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(len(lines)-count, 0):], "\n")
}
