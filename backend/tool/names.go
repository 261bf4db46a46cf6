package tool

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// synonyms holds on each line an argument, and then the names that models learnt for it from other agents' tools.
const synonyms = `
filepath path file filename targetfile absolutepath relativepath
path filepath file filename dirpath dir directory folder
dirpath path dir directory folder directorypath targetdirectory filepath
cwd workdir workingdir workingdirectory dir directory dirpath
content contents text filetext filecontent body data
oldtext oldstring oldstr old search find
newtext newstring newstr new replace replacement
replaceall all global
offset startline start line fromline
limit lines numlines maxlines linecount
endline end toline
viewrange range linerange readrange
pattern query regex regexp search
query q pattern search searchquery
glob globs include includes includepattern filepattern
context contextlines c
ignorecase caseinsensitive i
command cmd script
timeoutseconds timeout timeoutsec timeoutsecs timeoutms
background runinbackground isbackground
job jobid id
input stdin chars
stop kill
waitseconds wait timeout timeoutseconds timeoutms
tasks todos plan steps items
task content step title text description name
status state
question prompt message
options choices
reason message explanation
skillid skill skillname name id
inputs input arguments args parameters params
`

// loose drops what only spells a name: case, underscores and hyphens.
func loose(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}

func alike(argument, name string) bool {
	argument, name = loose(argument), loose(name)
	for line := range strings.Lines(synonyms) {
		if names := strings.Fields(line); slices.Contains(names, name) && names[0] == argument {
			return true
		}
	}
	return false
}

// meant returns the one property that an unknown name can stand for, or that name. A schema that is not closed may take
// the name as it is, so there a synonym stands only for a property that is required.
func meant(schema gjson.Result, name string, closed bool) string {
	invites := !closed && (schema.Get("additionalProperties").Exists() || schema.Get("patternProperties").Exists())
	needed := schema.Get("required").Array()
	var spelled, synonymous []string
	for _, property := range schema.Get("properties.@keys").Array() {
		required := slices.ContainsFunc(needed, func(r gjson.Result) bool { return r.Str == property.Str })
		switch {
		case loose(property.Str) == loose(name) && (required || !invites):
			spelled = append(spelled, property.Str)
		case (closed || required) && alike(property.Str, name):
			synonymous = append(synonymous, property.Str)
		}
	}
	switch {
	case len(spelled) == 1:
		return spelled[0]
	case len(spelled) == 0 && len(synonymous) == 1:
		return synonymous[0]
	default:
		return name
	}
}

// inUnitOf turns milliseconds into seconds. Other agents' tools differ on a bare "timeout", so there its size decides.
func inUnitOf(property, given string, value gjson.Result) gjson.Result {
	const leastMilliseconds = 5000
	inMilliseconds := strings.HasSuffix(loose(given), "ms") || (loose(given) == "timeout" && value.Float() >= leastMilliseconds)
	if !inMilliseconds || !strings.HasSuffix(loose(property), "seconds") {
		return value
	}
	return gjson.Parse(strconv.FormatInt((value.Int()+999)/1000, 10))
}

// isRemark reports whether an argument only says why the call is made, or labels an item of a list, and so can be
// left out.
func isRemark(path, name string) bool {
	if path != "" {
		return slices.Contains([]string{"id", "activeform", "priority"}, loose(name))
	}
	return slices.Contains([]string{"description", "explanation", "justification"}, loose(name))
}
