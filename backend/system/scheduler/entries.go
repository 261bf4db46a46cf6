package scheduler

import (
	"fmt"
	"html"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

const (
	unit        = "loopagent-loops"
	description = "Fires the saved loops of Loop Agent that are due"
)

func systemd(place Place, command []string) Entry {
	words := make([]string, len(command))
	for i, word := range command {
		word = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "\n", `\n`).Replace(word)
		if i > 0 { // variables are not expanded in the program's own path
			word = strings.ReplaceAll(word, "$", "$$")
		}
		words[i] = `"` + word + `"`
	}
	head, dir := "[Unit]\nDescription="+description+"\n\n", filepath.Join(place.Config, "systemd", "user")
	timer := head + "[Timer]\nOnCalendar=minutely\nAccuracySec=1s\n\n[Install]\nWantedBy=timers.target\n"
	// With KillMode=mixed the program hears of a stop first, and pauses its runs itself.
	service := head + "[Service]\nType=oneshot\nKillMode=mixed\nExecStart=" + strings.Join(words, " ") + "\n"
	return Entry{
		Name:  "systemd",
		files: []file{{filepath.Join(dir, unit+".timer"), []byte(timer)}, {filepath.Join(dir, unit+".service"), []byte(service)}},
		start: [][]string{{"systemctl", "--user", "daemon-reload"}, {"systemctl", "--user", "enable", "--now", unit + ".timer"}},
		stop:  [][]string{{"systemctl", "--user", "disable", "--now", unit + ".timer"}},
	}
}

func launchd(place Place, command []string) Entry {
	const label = "dev.loopagent.loops"
	var arguments strings.Builder
	for _, word := range command {
		arguments.WriteString("<string>" + html.EscapeString(word) + "</string>")
	}
	// Standard gives builds their share of the processor and the disk, which Background would not.
	plist := fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
<key>Label</key><string>%s</string>
<key>ProgramArguments</key><array>%s</array>
<key>StartInterval</key><integer>60</integer>
<key>ProcessType</key><string>Standard</string>
</dict></plist>
`, label, arguments.String())
	path, domain := filepath.Join(place.Home, "Library", "LaunchAgents", label+".plist"), fmt.Sprint("gui/", place.User)
	return Entry{
		Name: "launchd", files: []file{{path, []byte(plist)}},
		start: [][]string{{"launchctl", "bootstrap", domain, path}}, stop: [][]string{{"launchctl", "bootout", domain + "/" + label}},
	}
}

func taskScheduler(place Place, command []string) Entry {
	const name = "Loop Agent loops"
	var arguments []string
	for _, word := range command[1:] { // no path holds a quote, but a backslash at its end would escape ours
		arguments = append(arguments, `"`+word+strings.Repeat(`\`, len(word)-len(strings.TrimRight(word, `\`)))+`"`)
	}
	// By default a task neither starts on battery nor outlasts three days.
	task := fmt.Sprintf(`<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
<RegistrationInfo><Description>%s</Description></RegistrationInfo>
<Triggers><TimeTrigger>
<Repetition><Interval>PT1M</Interval></Repetition><StartBoundary>2000-01-01T00:00:00</StartBoundary>
</TimeTrigger></Triggers>
<Settings>
<MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
<DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries><StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
<StartWhenAvailable>true</StartWhenAvailable><ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
</Settings>
<Actions><Exec><Command>"%s"</Command><Arguments>%s</Arguments></Exec></Actions>
</Task>
`, description, html.EscapeString(command[0]), html.EscapeString(strings.Join(arguments, " ")))
	data, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(task)) // it takes any text
	path := filepath.Join(place.Data, unit+".xml")
	return Entry{
		Name: "the Task Scheduler", files: []file{{path, data}},
		start: [][]string{{"schtasks", "/Create", "/F", "/TN", name, "/XML", path}},
		stop:  [][]string{{"schtasks", "/Delete", "/F", "/TN", name}},
	}
}
