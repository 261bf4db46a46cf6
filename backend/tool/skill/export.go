package skill

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/phrase"
	"loopagent/backend/system/policy"
)

// Export writes a skill's folder to a zip archive. It leaves out, and names, links that lead out of the folder, files
// with a secret's name, and those in which mask finds a key.
func (l *Library) Export(s Skill, archive string, mask func(string) string) (leftOut []string, err error) {
	temp, err := os.CreateTemp(filepath.Dir(archive), atomicfile.TempPrefix)
	if err != nil {
		return nil, phrase.Errorf("skill.cannotWrite", "cannot write %s: %w", archive, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	p := packer{zip: zip.NewWriter(temp), folder: folderName(s.Name), room: MaxArchive, mask: mask}
	err = errors.Join(l.pack(&p, s, archive), p.zip.Close(), temp.Chmod(0o644), temp.Close())
	if err == nil {
		err = os.Rename(temp.Name(), archive)
	}
	if err != nil {
		return nil, phrase.Errorf("skill.exporting", "exporting %s: %w", s.Name, err)
	}
	return p.leftOut, nil
}

var privateKey = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----(\s|\\n)+[A-Za-z0-9+/]{40}`)

type packer struct {
	zip     *zip.Writer
	folder  string
	room    int64
	mask    func(string) string
	leftOut []string
}

func (l *Library) pack(p *packer, s Skill, archive string) error {
	if s.Scope == Builtin {
		return p.add(l.Builtin, strings.TrimPrefix(s.Path, builtinPrefix), FileName)
	}
	main := filepath.Base(s.Path)
	if err := p.add(os.DirFS(s.Dir), main, FileName); err != nil {
		return err
	}
	root, err := os.OpenRoot(s.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	previous, _ := os.Stat(archive)
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && isClutter(entry.Name()):
			return fs.SkipDir
		case entry.IsDir(), name == main, isClutter(entry.Name()), strings.HasPrefix(entry.Name(), atomicfile.TempPrefix):
			return nil
		}
		target, _ := filepath.EvalSymlinks(filepath.Join(s.Dir, name))
		secret := policy.SecretPath(name) || policy.SecretName(filepath.Base(target))
		if info, statErr := root.Stat(name); statErr == nil && info.Mode().IsRegular() && !secret && !os.SameFile(info, previous) {
			return p.add(root.FS(), name, name)
		}
		p.leftOut = append(p.leftOut, name)
		return nil
	})
}

func (p *packer) add(from fs.FS, name, as string) error {
	file, err := from.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if p.room -= info.Size(); p.room < 0 {
		return errTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxArchive))
	if err != nil {
		return err
	}
	if text := string(data); p.mask(text) != text || privateKey.MatchString(text) {
		if as == FileName {
			return phrase.Errorf("skill.holdsKey", "%s holds a key; take it out, and export again", name)
		}
		p.leftOut = append(p.leftOut, name)
		return nil
	}
	header := &zip.FileHeader{Name: path.Join(p.folder, as), Method: zip.Deflate, Modified: info.ModTime()}
	header.SetMode(0o644 | info.Mode()&0o111)
	entry, err := p.zip.CreateHeader(header)
	if err == nil {
		_, err = entry.Write(data)
	}
	return err
}
