package results

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestTAPIsRead(t *testing.T) {
	try(t, "tap", []trial{
		{name: "from tape", command: "node calc.js", recording: "tap-tape",
			want: "runner tap; passed add > adds @; failed add > is wrong @; skipped add > later @", outputs: map[string]string{"add > is wrong": "expected: 6"}},
		{name: "from Perl, with subtests", command: "perl calc.t", recording: "tap-perl",
			want:    "runner tap; passed adds @; passed parts > first @; failed parts > is wrong @; skipped known @",
			outputs: map[string]string{"parts > is wrong": "got: '5'"}},
		{name: "when it ends before its plan", command: "perl dies.t", recording: "tap-dies", want: "runner tap; passed adds @; cut"},
		{name: "when it bails out", command: "perl bails.t", recording: "tap-bails", want: "runner tap; fault; stopped"},
	})
}

func TestJavaReportsAreRead(t *testing.T) {
	const calc, fine = " @src/test/java/shop/CalcTest.java;", "passed shop.FineTest.fine @src/test/java/shop/FineTest.java;"
	const all = "passed shop.CalcTest.adds" + calc + "failed shop.CalcTest.wrong" + calc + "skipped shop.CalcTest.later" + calc + fine
	const spoil = "echo oops >> src/test/java/shop/FineTest.java; "
	outputs := map[string]string{"shop.CalcTest.wrong": "five is not six"}
	try(t, "java", []trial{
		{name: "from Maven", command: "mvn -o -q test", recording: "maven", want: "runner maven;" + all, outputs: outputs},
		{name: "when Maven cannot compile", command: spoil + "mvn -o -q test", recording: "maven-broken", want: "runner maven; fault",
			outputs: map[string]string{"": "FineTest.java"}},
		{name: "when a test exits beneath Maven", recording: "maven-dies", want: "runner maven; fault",
			command: "sed -i 's/{}/{ System.exit(0); }/' src/test/java/shop/FineTest.java; mvn -o -q test -Dtest=FineTest"},
		{name: "from Gradle", command: "gradle --offline --no-daemon test", recording: "gradle", want: "runner gradle; stopped;" + all, outputs: outputs},
		{name: "when Gradle cannot compile", command: spoil + "gradle --offline --no-daemon test", recording: "gradle-broken",
			want: "runner gradle; fault; stopped", outputs: map[string]string{"": "FineTest.java"}},
	})
}

func TestAnOldReportCountsOnlyIfGradleVouchesForIt(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"pom.xml", "build.gradle"} {
		write(t, filepath.Join(root, name), "")
	}
	for _, name := range []string{"report.xml", "target/surefire-reports/TEST-A.xml", "build/test-results/test/TEST-A.xml"} {
		write(t, filepath.Join(root, name), `<testsuite><testcase classname="A" name="old"/></testsuite>`)
		if err := os.Chtimes(filepath.Join(root, name), time.Time{}, time.Now().Add(-time.Minute)); err != nil {
			t.Fatal(err)
		}
	}
	for _, tr := range []trial{
		{command: "echo mvn gradle report.xml"},
		{command: "echo '> Task :test UP-TO-DATE'", want: "runner gradle; passed A.old @"},
		{command: "touch report.xml", want: "runner junit; passed A.old @"},
		{command: "echo '<coverage/>' > report.xml"},
		{command: `echo '<testsuite><testcase name="half"' > report.xml`, want: "runner junit; fault report.xml"},
	} {
		if report, _ := tr.play(t, root); outline(report) != tidy(tr.want) {
			t.Errorf("%s: %s", tr.command, outline(report))
		}
	}
}
