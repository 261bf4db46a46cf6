package skill

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"

	"loopagent/backend/base/phrase"
)

const (
	// MaxArchive bounds what an archive unpacks to.
	MaxArchive = 200_000_000
	maxEntries = 20000
	maxLink    = 4096
)

var errTooLarge = phrase.Errorf("skill.archiveTooLarge", "it unpacks to over %d MB", MaxArchive/1_000_000)

// Imported tells what became of one SKILL.md in an archive: Path is where it was installed, or Why not.
// Error is the text of Why.
type Imported struct {
	Name  string        `json:"name"`
	Path  string        `json:"path,omitempty"`
	Error string        `json:"error,omitempty"`
	Why   phrase.Phrase `json:"why,omitzero"`
	// Replaced is where the skill that was there before is kept.
	Replaced string `json:"replaced,omitempty"`
	// Precedence is set if another skill has its name.
	Precedence phrase.Phrase `json:"precedence,omitzero"`
}

// Import installs every skill in a zip archive at user level. If the archive is unsafe or damaged, it installs none.
func (l *Library) Import(ctx context.Context, archive string) ([]Imported, error) {
	results, err := l.install(ctx, archive)
	if err != nil {
		return nil, phrase.Errorf("skill.notImported", "%s was not imported: %w", filepath.Base(archive), err)
	}
	all := l.List()
	for i, result := range results {
		if result.Path != "" {
			results[i].Precedence = precedence(all, result.Path)
		}
	}
	return results, nil
}

func (l *Library) install(ctx context.Context, archive string) ([]Imported, error) {
	if info, err := os.Stat(archive); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, phrase.Errorf("skill.notZip", "it is not a zip file")
	}
	reader, err := zip.OpenReader(archive)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, phrase.Errorf("skill.badZip", "it cannot be read as a zip file (%w)", err)
	}
	defer func() { _ = reader.Close() }()
	files, err := index(reader.File)
	if err != nil {
		return nil, err
	}
	target := filepath.Join(l.Data, "skills")
	if err := os.MkdirAll(target, 0o700); err != nil {
		return nil, err
	}
	stage, err := os.MkdirTemp(target, ".import-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(stage) }()

	u := unpacker{files: files, stage: stage, room: MaxArchive}
	results, err := u.unpackAll(ctx, strings.TrimSuffix(filepath.Base(archive), filepath.Ext(archive)))
	for i := 0; i < len(results) && err == nil; i++ {
		if folder := results[i].Path; folder != "" {
			results[i].Path = filepath.Join(target, folder)
			if _, statErr := os.Lstat(results[i].Path); statErr == nil {
				results[i].Replaced, err = l.retire(ctx, results[i].Path)
			}
			if err == nil {
				err = os.Rename(filepath.Join(stage, folder), results[i].Path)
			}
		}
	}
	return results, err
}

// index maps the clean name of each file to its entry, and a link to the entry that it names. It checks the whole archive.
func index(entries []*zip.File) (map[string]*zip.File, error) {
	if len(entries) > maxEntries {
		return nil, phrase.Errorf("skill.manyFiles", "it holds over %d files", maxEntries)
	}
	files, links, room := map[string]*zip.File{}, map[string]string{}, uint64(MaxArchive)
	for _, entry := range entries {
		if entry.UncompressedSize64 > room {
			return nil, errTooLarge
		}
		room -= entry.UncompressedSize64
		name := entryName(entry)
		if leaves(name) || slices.Contains(strings.Split(name, "/"), "..") {
			return nil, phrase.Errorf("skill.pathOutside", "the path %q leads outside its folder", name)
		}
		switch clean := path.Clean(name); {
		case entry.Mode()&fs.ModeSymlink != 0:
			to, err := readEntry(entry, maxLink)
			if links[clean] = path.Join(path.Dir(clean), string(to)); err != nil || path.IsAbs(string(to)) || leaves(links[clean]) {
				return nil, phrase.Errorf("skill.linkOutside", "the link %q leads outside the archive", name)
			}
		case entry.Flags&1 != 0:
			return nil, phrase.Errorf("skill.password", "it is protected by a password")
		case entry.Mode().IsRegular() && !strings.HasSuffix(name, "/") &&
			!slices.ContainsFunc(strings.Split(clean, "/"), isClutter):
			files[clean] = entry
		}
	}
	return files, copyLinks(files, links)
}

// copyLinks turns each link into a copy of the file or folder that it names, so that no link is ever created.
func copyLinks(files map[string]*zip.File, links map[string]string) error {
	originals := maps.Clone(files)
	for link, to := range links {
		for name, entry := range originals {
			if rest, ok := strings.CutPrefix(name, to); ok && (rest == "" || rest[0] == '/') {
				files[link+rest] = entry
			}
		}
		if len(files) > maxEntries {
			return phrase.Errorf("skill.manyFiles", "it holds over %d files", maxEntries)
		}
	}
	return nil
}

// entryName reads a name as Windows writes it too: with backslashes, and in China in GBK.
func entryName(entry *zip.File) string {
	name := entry.Name
	if !utf8.ValidString(name) {
		name, _ = simplifiedchinese.GB18030.NewDecoder().String(name)
	}
	return strings.ReplaceAll(name, `\`, "/")
}

func leaves(name string) bool {
	return len(name) > 1 && name[1] == ':' || strings.ContainsRune(name, 0) ||
		!filepath.IsLocal(filepath.FromSlash(path.Clean(name)))
}

func readEntry(entry *zip.File, limit int64) ([]byte, error) {
	content, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()
	return io.ReadAll(io.LimitReader(content, limit+1))
}

type unpacker struct {
	files map[string]*zip.File
	stage string
	room  int64
}

// unpackAll stages each skill in a folder of its own, whose name it gives as the result's Path.
func (u *unpacker) unpackAll(ctx context.Context, archiveName string) (results []Imported, err error) {
	names := slices.Sorted(maps.Keys(u.files))
	staged := map[string]string{}
	reasons := []phrase.Phrase{phrase.New("skill.noneInArchive", "it holds no %s that loads", FileName)}
	for _, name := range names {
		if !strings.EqualFold(path.Base(name), FileName) {
			continue
		}
		prefix := strings.TrimSuffix(name, path.Base(name))
		data, err := readEntry(u.files[name], MaxFileSize)
		if err != nil {
			return nil, phrase.Errorf("skill.damagedEntry", "%s is damaged: %w", name, err)
		}
		s, err := Parse(data, path.Base(archiveName+"/"+prefix))
		folder := folderName(s.Name)
		if err == nil && staged[folder] == s.Name {
			err = phrase.Errorf("skill.twiceInArchive", "the archive holds a skill named %q already", s.Name)
		}
		if err != nil {
			why := phrase.Of(err)
			results = append(results, Imported{Name: name, Error: why.Text, Why: why})
			reasons = append(reasons, phrase.Join(": ", phrase.Plain(name), why))
			continue
		}
		for n := 2; staged[folder] != ""; n++ {
			folder = fmt.Sprintf("%s-%d", folderName(s.Name), n)
		}
		staged[folder] = s.Name
		for _, file := range names {
			if rest, ok := strings.CutPrefix(file, prefix); ok {
				if err := errors.Join(ctx.Err(), u.unpack(u.files[file], filepath.Join(u.stage, folder, filepath.FromSlash(rest)))); err != nil {
					return nil, fmt.Errorf("%s: %w", file, err)
				}
			}
		}
		results = append(results, Imported{Name: s.Name, Path: folder})
	}
	if len(staged) == 0 {
		return nil, phrase.Join("; ", reasons...).Err()
	}
	return results, nil
}

func (u *unpacker) unpack(entry *zip.File, to string) error {
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(to, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o644|entry.Mode()&0o111)
	if err != nil {
		return err
	}
	written, err := io.Copy(file, io.LimitReader(content, u.room+1))
	if u.room -= written; u.room < 0 {
		err = errTooLarge
	}
	return errors.Join(err, file.Close())
}
