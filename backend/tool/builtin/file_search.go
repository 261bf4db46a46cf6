package builtin

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"loopagent/backend/system/search"
	"loopagent/backend/system/textfile"
	"loopagent/backend/tool"
)

const (
	maxMatches     = 200
	maxSearchBytes = 16_000
	maxContext     = 20
	// contextWidth is how many characters are shown of a line beside a match.
	contextWidth = 240
	// searchFrame is the room for saying what was left out.
	searchFrame = 900
)

type searchArgs struct {
	Pattern    string   `json:"pattern"`
	DirPath    string   `json:"dirPath"`
	Glob       []string `json:"glob"`
	Context    int      `json:"context"`
	IgnoreCase bool     `json:"ignoreCase"`
}

func fileSearch(env tool.Env, args searchArgs) (*tool.Action, error) {
	action, err := reading(env, args.DirPath, func(ctx context.Context, abs string) (tool.Result, error) {
		var left search.Omissions
		query := search.Query{
			Pattern: args.Pattern, Regexp: true, CaseSensitive: !args.IgnoreCase, Dir: abs, Globs: args.Glob, Omitted: &left,
		}
		var files [][]search.Match
		count, last, hidden := 0, "", false
		err := search.Content(ctx, env.Files, query, func(match search.Match) bool {
			if match.Path != last { // only files with a hit are judged, which is far fewer than all
				if last, hidden = match.Path, env.Hidden(absolute(env, match.Path)); !hidden {
					files = append(files, nil)
				}
			}
			if !hidden {
				files[len(files)-1] = append(files[len(files)-1], match)
				count++
			}
			return count <= maxMatches
		})
		text := listMatches(env, files, min(max(args.Context, 0), maxContext))
		if text == "" && strings.Contains(args.Pattern, `\|`) {
			text = "No matches. Here \\| is the character itself; for alternatives, write a|b.\n"
		}
		return tool.Result{Text: cmp.Or(text, "No matches.\n") + leftOut(&left, count == 0)}, err
	})
	if err == nil {
		action.Details = args.Pattern
	}
	return action, err
}

func absolute(env tool.Env, rel string) string {
	if filepath.IsAbs(rel) {
		return rel
	}
	return filepath.Join(env.Files.Root(), rel)
}

// listMatches writes as many matches as fit, in grep's manner.
func listMatches(env tool.Env, files [][]search.Match, around int) string {
	var text strings.Builder
	count := 0
	for _, matches := range files {
		var near textfile.Excerpt
		if around > 0 {
			first := max(matches[0].Line-around, 1)
			near, _ = textfile.ReadLines(absolute(env, matches[0].Path), first, matches[len(matches)-1].Line+around-first+1, 0)
		}
		done := -1
		for i, match := range matches {
			from, to := max(match.Line-around, done+1), match.Line+around
			if i+1 < len(matches) {
				to = min(to, matches[i+1].Line-1)
			}
			entry := beside(near, match.Path, from, match.Line-1) +
				fmt.Sprintf("%s:%d: %s\n", match.Path, match.Line, match.Text) + beside(near, match.Path, match.Line+1, to)
			if around > 0 && count > 0 && (i == 0 || from > done+1) {
				entry = "--\n" + entry
			}
			if count == maxMatches || (count > 0 && text.Len()+len(entry) > min(env.Limit, maxSearchBytes)-searchFrame) {
				return text.String() + fmt.Sprintf(
					"[There are more matches, from %s:%d on; narrow the pattern, dirPath or glob.]\n",
					match.Path, match.Line)
			}
			text.WriteString(entry)
			count, done = count+1, to
		}
	}
	return text.String()
}

func beside(near textfile.Excerpt, path string, from, to int) string {
	var text strings.Builder
	for number := max(from, near.First); number <= min(to, near.First+len(near.Lines)-1); number++ {
		line := near.Lines[number-near.First]
		if runes := []rune(line); len(runes) > contextWidth {
			line = string(runes[:contextWidth]) + "…"
		}
		fmt.Fprintf(&text, "%s-%d- %s\n", path, number, line)
	}
	return text.String()
}

// leftOut says where a search did not look. What is ignored or binary is named only if nothing was found.
func leftOut(left *search.Omissions, named bool) string {
	var parts []string
	for _, kind := range []struct {
		what  string
		paths []string
		named bool
	}{
		{"ignored", slices.Concat(left.IgnoredFolders, left.IgnoredFiles), named},
		{"binary", slices.Sorted(slices.Values(left.Binary)), named},
		{"linked", left.Links, true},
		{"unreadable", slices.Sorted(slices.Values(left.Unreadable)), true},
	} {
		switch {
		case len(kind.paths) == 0:
		case kind.named:
			parts = append(parts, fmt.Sprintf("%d %s (%s)", len(kind.paths), kind.what, someOf(kind.paths)))
		default:
			parts = append(parts, fmt.Sprintf("%d %s", len(kind.paths), kind.what))
		}
	}
	if parts == nil {
		return ""
	}
	return "[Paths not searched: " + strings.Join(parts, "; ") + ". To search one that is ignored or linked, give it as dirPath.]"
}

func someOf(paths []string) string {
	const room = 140
	size := 0
	for i, path := range paths {
		if size += len(path) + len(", "); size > room && i > 0 {
			return strings.Join(paths[:i], ", ") + ", …"
		}
	}
	return strings.Join(paths, ", ")
}
