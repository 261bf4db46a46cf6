package results

import (
	"path"
	"slices"
	"strings"
	"time"

	"loopagent/backend/base/lazy"
)

var (
	// Surefire 3 gives no reason where tests threw and none failed an assertion.
	mavenTestsFailed = lazy.Compile(`(?:surefire|failsafe).* on project [^:]+: *(?:There are test failures\.)?$`)
	mavenForkFailed  = lazy.Compile(`^\[ERROR\] .*(?:forked VM terminated|in the fork)`)
	mavenSkipped     = lazy.Compile(`^\[INFO\] .* \.+ ?SKIPPED$`)
	gradleCurrent    = lazy.Compile(`^> Task (:\S+) UP-TO-DATE$`)
)

// java reads Maven and Gradle: results from their report folders, and from their output why else a build failed.
type java struct {
	sheet *sheet
	draft
	tool string
	// current are the tasks that Gradle did not run again. It vouches for their old reports.
	current []string
	// compiled holds the output since the last task or goal began.
	compiled          excerpt
	explains, stopped bool
}

func (j *java) busy() bool { return false }

func (j *java) read(l line) bool {
	text, explains := l.text, j.explains
	j.explains = false
	switch {
	case strings.HasPrefix(text, "[ERROR] Failed to execute goal "):
		j.tool, j.open = "maven", nil
		if !mavenTestsFailed.MatchString(text) {
			j.addFault("")
			j.keep(text)
		}
	case j.open == nil && j.tool == "maven" && mavenForkFailed.MatchString(text):
		j.addFault("")
		j.keep(text)
	case strings.HasPrefix(text, "[ERROR] ") && j.open != nil && !strings.Contains(text, "[Help "):
		j.keep(text)
	case text == "[INFO] No tests to run." || text == "[INFO] Tests are skipped.":
		j.tool = "maven"
	case mavenSkipped.MatchString(text):
		j.stopped = true
	case strings.HasPrefix(text, "Execution failed for task '"):
		j.tool, j.explains = "gradle", true
		j.stopped = !j.sheet.mentions("--continue")
	case explains && !strings.Contains(text, "There were failing tests"):
		j.addFault("")
		j.keep(j.compiled.String() + "\n" + text)
	case strings.HasPrefix(text, "> Task :"):
		j.compiled, j.open = excerpt{}, nil
		if m := gradleCurrent.FindStringSubmatch(text); m != nil && len(j.current) < maxRuns {
			j.current = append(j.current, strings.ReplaceAll(m[1], ":", "/"))
		}
		if strings.HasSuffix(text, ":test NO-SOURCE") || strings.HasSuffix(text, ":test UP-TO-DATE") {
			j.tool = "gradle"
		}
	default:
		j.open = nil
		j.compiled.add(text)
	}
	return false
}

func (j *java) end() {}

// readReports reads the report folders' files that were written since the command began.
func (j *java) readReports(began time.Time) {
	s := j.sheet
	if j.tool == "" && !s.mentions("mvn") && !s.mentions("gradle") && !s.has("pom.xml") && !s.has("gradlew") {
		return
	}
	seen := map[string]bool{}
	for _, place := range [][3]string{
		{"maven", "pom.xml", "target/*-reports"},
		{"gradle", "build.gradle", "build/test-results/*"},
		{"gradle", "build.gradle.kts", "build/test-results/*"},
		{"gradle", "settings.gradle", "*/build/test-results/*"},
		{"gradle", "settings.gradle.kts", "*/build/test-results/*"},
	} {
		for _, manifest := range s.called(place[1]) {
			for _, folder := range s.glob(path.Join(path.Dir(manifest), place[2])) {
				if !seen[folder] {
					seen[folder] = true
					j.readFolder(place[0], folder, began)
				}
			}
		}
	}
	if j.tool != "" {
		j.into(s.begin(j.tool, printed)).stopped = j.stopped
	}
}

func (j *java) readFolder(tool, folder string, began time.Time) {
	s, module := j.sheet, path.Dir(path.Dir(folder))
	if tool == "gradle" {
		module = path.Dir(module)
		for _, build := range s.folders {
			isThis := func(task string) bool { return path.Join(build, task) == path.Join(module, path.Base(folder)) }
			if slices.ContainsFunc(j.current, isThis) {
				began = time.Time{}
			}
		}
	}
	var r *run
	for _, file := range s.glob(path.Join(folder, "TEST-*.xml")) {
		if writtenSince(s.absolute(file), began) {
			s.readJUnit(s.absolute(file), module, func() *run {
				if r == nil {
					r = s.begin(tool, printed)
				}
				return r
			})
		}
	}
}
