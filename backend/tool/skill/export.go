package skill

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"loopagent/backend/base/atomicfile"
	"loopagent/backend/base/phrase"
)

// Export writes a skill's folder to a zip archive. It leaves out .env files and links that lead out of the folder, and names them.
func (l *Library) Export(s Skill, archive string) (leftOut []string, err error) {
	temp, err := os.CreateTemp(filepath.Dir(archive), atomicfile.TempPrefix)
	if err != nil {
		return nil, phrase.Errorf("skill.cannotWrite", "cannot write %s: %w", archive, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	p := packer{zip: zip.NewWriter(temp), folder: folderName(s.Name), room: MaxArchive}
	err = errors.Join(l.pack(&p, s, archive), p.zip.Close(), temp.Chmod(0o644), temp.Close())
	if err == nil {
		err = os.Rename(temp.Name(), archive)
	}
	if err != nil {
		return nil, phrase.Errorf("skill.exporting", "exporting %s: %w", s.Name, err)
	}
	return p.leftOut, nil
}

type packer struct {
	zip     *zip.Writer
	folder  string
	room    int64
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
		if info, statErr := root.Stat(name); statErr == nil && info.Mode().IsRegular() && entry.Name() != ".env" && !os.SameFile(info, previous) {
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
	header := &zip.FileHeader{Name: path.Join(p.folder, as), Method: zip.Deflate, Modified: info.ModTime()}
	header.SetMode(0o644 | info.Mode()&0o111)
	entry, err := p.zip.CreateHeader(header)
	if err == nil {
		_, err = io.Copy(entry, file)
	}
	return err
}
