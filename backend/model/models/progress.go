package models

import (
	"regexp"
	"strconv"
	"strings"

	"loopagent/backend/model/llm"
)

// readProgress takes the state of a download from llama-server's latest output, which names a percentage in some releases.
func readProgress(output string) Progress {
	progress := Progress{Status: llm.Clip(lastLines(output, 1), 160)}
	if found := regexp.MustCompile(`(\d{1,3})(?:\.\d+)?%`).FindStringSubmatch(progress.Status); found != nil {
		progress.Done, _ = strconv.ParseInt(found[1], 10, 64)
		progress.Total = 100
	}
	return progress
}

func lastLines(output string, count int) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(len(lines)-count, 0):], "\n")
}
