package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize bounds a settings file.
const MaxFileSize = 4 << 20

// Decode reads JSON as people save it: with a BOM, in UTF-16, with comments or trailing commas. Blank is empty.
func Decode(data []byte, into any) error {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return fmt.Errorf("it is not text: %w", err)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	if !json.Valid(data) {
		if data, err = hujson.Standardize(append(bytes.Clone(data), '\n')); err != nil {
			return fmt.Errorf("it is not JSON (%s)", strings.TrimPrefix(err.Error(), "hujson: "))
		}
	}
	err = json.Unmarshal(data, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		line := 1 + bytes.Count(data[:min(int(mismatch.Offset), len(data))], []byte("\n"))
		wanted := map[reflect.Kind]string{
			reflect.Int: "a whole number", reflect.Float64: "a number", reflect.Bool: "true or false", reflect.String: "text in quotes", reflect.Slice: "a list",
		}[mismatch.Type.Kind()]
		return fmt.Errorf("line %d: %q must be %s, not this %s", line, mismatch.Field, cmp.Or(wanted, "an object"), mismatch.Value)
	}
	return err
}

// decodeFile reads a versioned settings file, and refuses one from a newer release.
func decodeFile(path string, into any) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Size() > MaxFileSize {
		return fmt.Errorf("it must be a plain file of at most %d MB", MaxFileSize>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, MaxFileSize))
	if err != nil {
		return err
	}
	var header struct {
		Version int `json:"version"`
	}
	if err := Decode(data, &header); err != nil {
		return err
	}
	if header.Version > Version {
		return fmt.Errorf("a newer Loop Agent wrote it (format %d; this one reads up to %d)", header.Version, Version)
	}
	return Decode(data, into)
}
