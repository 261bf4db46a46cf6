package results

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// maxXML bounds one report file. A larger one is a fault.
const maxXML = 64 << 20

type junitCase struct {
	Name     string         `xml:"name,attr"`
	Class    string         `xml:"classname,attr"`
	File     string         `xml:"file,attr"`
	Failures []junitMessage `xml:"failure"`
	Errors   []junitMessage `xml:"error"`
	Skipped  *struct{}      `xml:"skipped"`
	Out      string         `xml:"system-out"`
	Err      string         `xml:"system-err"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// readNamedReports reads the JUnit XML files that the command names, and that it wrote.
func (s *sheet) readNamedReports(began time.Time) {
	var seen []string
	for _, word := range words(s.scripts) {
		if !strings.HasSuffix(word, ".xml") {
			continue
		}
		for _, folder := range s.folders {
			file := filepath.Clean(word)
			if !filepath.IsAbs(word) {
				file = filepath.Join(s.absolute(folder), word)
			}
			if writtenSince(file, began) && !slices.Contains(seen, file) {
				seen = append(seen, file)
				s.readJUnit(file, folder, func() *run { return s.begin("junit", relayed) })
			}
		}
	}
}

func writtenSince(file string, began time.Time) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && !info.ModTime().Before(began)
}

// readJUnit adds a file's tests to the run that into returns, which it calls only if the file is a report.
func (s *sheet) readJUnit(file, folder string, into func() *run) {
	f, err := os.Open(file)
	if err != nil {
		return
	}
	defer func() { _ = f.Close() }()
	decoder := xml.NewDecoder(io.LimitReader(f, maxXML))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	var r *run
	for err == nil {
		var token xml.Token
		token, err = decoder.Token()
		switch start, _ := token.(xml.StartElement); {
		case start.Name.Local == "":
		case r == nil && start.Name.Local != "testsuite" && start.Name.Local != "testsuites":
			return
		case r == nil:
			r = into()
		case start.Name.Local == "testcase":
			var c junitCase
			if err = decoder.DecodeElement(&c, &start); err == nil {
				c.addTo(r, folder)
			}
		}
	}
	if r != nil && !errors.Is(err, io.EOF) {
		r.fault(s.relative(file), fmt.Sprintf("The report is broken, or larger than %d MB: %v", maxXML>>20, err))
	}
}

func (c junitCase) addTo(r *run, folder string) {
	t := Test{Name: c.Name, Title: c.Name, File: c.source(r.sheet.checkout, folder), Outcome: Passed}
	if c.Class != "" && c.Name != c.Class {
		t.Name = c.Class + "." + c.Name
	}
	t.Name = within(folder, t.Name)
	if at := strings.IndexAny(c.Name, "(["); at > 0 && c.Name[at-1] != ' ' {
		t.Title = c.Name[:at]
	}
	if c.Skipped != nil {
		t.Outcome = Skipped
	}
	for _, m := range slices.Concat(c.Failures, c.Errors) {
		t.Outcome = Failed
		t.Output += withoutFrameworkFrames(cmp.Or(strings.TrimSpace(m.Text), m.Message)) + "\n"
	}
	t.Output += c.Out + c.Err
	// These are what Java's runners call a class that could not be set up.
	if t.Outcome == Failed && (slices.Contains([]string{"", "initializationError", "executionError", "classMethod"}, c.Name) ||
		(c.Name == c.Class && t.File != "")) {
		r.fault(t.File, t.Output)
		return
	}
	r.add(t)
}

func (c junitCase) source(in *checkout, folder string) string {
	if c.File != "" {
		return in.find(c.File)
	}
	if file := in.script(c.Class); file != "" {
		return file
	}
	class, _, _ := strings.Cut(c.Class, "$")
	for _, extension := range []string{".java", ".kt", ".scala", ".groovy"} {
		shown := "/" + strings.ReplaceAll(class, ".", "/") + extension
		for _, file := range in.called(lastPart(shown, "/")) {
			if strings.HasSuffix("/"+file, shown) && (folder == "." || strings.HasPrefix(file, folder+"/")) {
				return file
			}
		}
	}
	return ""
}

func withoutFrameworkFrames(trace string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(trace, "\n"), func(line string) bool {
		return slices.ContainsFunc([]string{"org.junit.", "java.base/", "org.apache.maven.", "org.gradle.", "worker.org.gradle."}, func(owner string) bool {
			return strings.HasPrefix(line, "\tat "+owner)
		})
	}), "\n")
}
