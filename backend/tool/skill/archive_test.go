package skill

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// zipped makes an archive of names and contents in turn. A content that starts with "->" makes a link.
func zipped(t testing.TB, entries ...string) []byte {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for i := 0; i < len(entries); i += 2 {
		header := &zip.FileHeader{Name: entries[i]}
		content, isLink := strings.CutPrefix(entries[i+1], "->")
		if header.SetMode(0o755); isLink {
			header.SetMode(fs.ModeSymlink | 0o777)
		}
		entry, err := archive.CreateHeader(header)
		must(t, err)
		_, _ = entry.Write([]byte(content))
	}
	must(t, archive.Close())
	return data.Bytes()
}

func install(t testing.TB, l *Library, data []byte) ([]Imported, error) {
	t.Helper()
	return l.Import(t.Context(), put(t, string(data), t.TempDir(), "bundle.zip"))
}

func files(t testing.TB, dir string) (names []string) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func TestSkillsAreFoundAtAnyDepthOfAnArchive(t *testing.T) {
	l := newLibrary(t)
	results, err := install(t, l, zipped(t,
		"repo/skills/a/SKILL.md", text("a"), "repo/skills/a/\xd7\xca\xc1\xcf.md", "GBK name", "repo/skills/a/shared", "->../../docs", "repo/docs/x.md", "x",
		`repo\deep\er\b\SKILL.md`, text("../b"), "repo/broken/SKILL.md", "", "__MACOSX/repo/skills/a/._SKILL.md", "\x00"))
	must(t, err)
	equal(t, results[0].Error, "the file is empty")
	equal(t, files(t, l.Data), []string{"skills/a/SKILL.md", "skills/a/shared/x.md", "skills/a/资料.md", "skills/b/SKILL.md"})

	results, err = install(t, l, zipped(t, "./SKILL.md", text("a")))
	must(t, err)
	equal(t, files(t, results[0].Path), []string{FileName})
	equal(t, len(files(t, results[0].Replaced)), 3)
}

func TestAnUnsafeOrDamagedArchiveInstallsNothing(t *testing.T) {
	with := func(name, content string) []byte { return zipped(t, "a/SKILL.md", text("a"), name, content) }
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "a/huge", UncompressedSize64: MaxArchive + 1})
	must(t, err)
	must(t, archive.Close())
	for _, test := range []struct {
		data  []byte
		words string
	}{
		{with("a/../../x", ""), "outside"}, {with("/x", ""), "outside"}, {with(`..\x`, ""), "outside"}, {with("C:/x", ""), "outside"},
		{with("a/l", "->../../x"), "outside"}, {with("a/l", "->/x"), "outside"}, {bomb.Bytes(), "200 MB"}, {[]byte("plain text"), "zip"},
		{bytes.Replace(with("a/x", "intact"), []byte("intact"), []byte("broken"), 1), "checksum"}, {zipped(t, "README.md", ""), "no SKILL.md"},
	} {
		l := newLibrary(t)
		_, err := install(t, l, test.data)
		fails(t, err, test.words)
		equal(t, files(t, l.Data), []string(nil))
	}
}

func TestAnExportCanBeImportedAndLeavesSecretsOut(t *testing.T) {
	l := newLibrary(t)
	dir := filepath.Dir(put(t, text("a"), l.Workspace, ".agents/skills/a", FileName))
	put(t, "x", dir, "scripts/run.sh")
	put(t, "KEY=1", dir, ".env")
	put(t, "KEY=2", dir, "conf/.env.local")
	put(t, "token", dir, ".aws/credentials")
	put(t, "curl -H saved-key", dir, "scripts/call.sh")
	mask := strings.NewReplacer("saved-key", "").Replace
	link(t, put(t, "private", t.TempDir(), "notes"), dir, "notes")
	other := newLibrary(t)
	for name, want := range map[string][]string{"a": {".aws/credentials", ".env", "conf/.env.local", "notes", "scripts/call.sh"}, "code-analysis": nil} {
		archive := filepath.Join(t.TempDir(), "out.zip")
		leftOut, err := l.Export(find(t, l, name), archive, mask)
		must(t, err)
		equal(t, leftOut, want)
		_, err = other.Import(t.Context(), archive)
		must(t, err)
	}
	equal(t, files(t, other.Data), []string{"skills/a/SKILL.md", "skills/a/scripts/run.sh", "skills/code-analysis/SKILL.md"})
}

func FuzzImport(f *testing.F) {
	f.Add(zipped(f, "a/SKILL.md", text("a"), "a/l", "->x", "a/x", "x"), "a/b", "->..")
	f.Add([]byte{}, `s\..\..\x`, "x")
	f.Fuzz(func(t *testing.T, data []byte, name, content string) {
		base := t.TempDir()
		l := newLibrary(t)
		l.Data = filepath.Join(base, "deep", "data")
		archives := [][]byte{data}
		if len(name) < 1000 {
			archives = append(archives, zipped(t, "s/SKILL.md", text("s"), name, content))
		}
		for _, archive := range archives {
			_, _ = l.Import(t.Context(), put(t, string(archive), base, "in.zip"))
		}
		must(t, filepath.WalkDir(base, func(path string, entry fs.DirEntry, err error) error {
			installed := strings.HasPrefix(path, filepath.Join(l.Data, "skills")) && !strings.HasPrefix(path, filepath.Join(l.Data, "skills", ".import-"))
			if err == nil && !entry.IsDir() && entry.Name() != "in.zip" && (!installed || !entry.Type().IsRegular()) {
				t.Errorf("wrote %s", path)
			}
			return err
		}))
	})
}
