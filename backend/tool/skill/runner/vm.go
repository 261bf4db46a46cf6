package runner

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"loopagent/backend/tool"
	"loopagent/backend/tool/skill"
)

const (
	maxOutput = 1 << 20
	maxStack  = 2000
)

var exportKeyword = regexp.MustCompile(`(?m)^export (?:default )?((?:async )?function main\b|const main\b)`)

// vm is a JavaScript runtime whose only reach is the channel of requests.
type vm struct {
	js       *goja.Runtime
	requests chan request
	ended    chan ending
	stopped  chan struct{}
	log      strings.Builder
	// class is that of the last call that failed, for a script that does not catch it.
	class tool.Class
}

type ending struct {
	output string
	err    error
}

func newVM() *vm {
	return &vm{js: goja.New(), requests: make(chan request), ended: make(chan ending, 1), stopped: make(chan struct{})}
}

func (v *vm) stop() {
	v.js.Interrupt("stopped")
	close(v.stopped)
}

func (v *vm) run(source string, inputs map[string]any) {
	defer func() {
		if cause := recover(); cause != nil {
			v.ended <- ending{err: fmt.Errorf("the script broke its runtime: %v", cause)}
		}
	}()
	output, err := v.callMain(source, inputs)
	if _, overflow := errors.AsType[*goja.StackOverflowError](err); overflow {
		err = errors.New("the script's calls nest too deeply")
	} else if err != nil {
		// Wording a thrown value runs script code, which must happen here, under the time limit.
		message := tool.Clip(err.Error(), maxOutput)
		err = tool.Errorf(cmp.Or(v.class, tool.Classify(1, message)), "%s", message)
	}
	v.ended <- ending{strings.TrimSuffix(v.log.String()+tool.Clip(output, maxOutput), "\n"), err}
}

func (v *vm) callMain(source string, inputs map[string]any) (string, error) {
	v.js.SetMaxCallStackSize(maxStack)
	v.js.SetParserOptions(parser.WithDisableSourceMaps) // a source map comment would make the parser read a file
	if err := v.install(); err != nil {
		return "", err
	}
	// A script is no module, but is often written as one.
	if _, err := v.js.RunString("var exports = {}, module = { exports }"); err != nil {
		return "", err
	}
	if _, err := v.js.RunScript(skill.ScriptName, exportKeyword.ReplaceAllString(source, "$1")); err != nil {
		return "", err
	}
	entry, err := v.js.RunString(`(async function (inputs) {
		const entry = typeof main === "function" ? main : module.exports.main ?? module.exports;
		if (typeof entry !== "function") throw new TypeError("main.js must define a function main(inputs)");
		const result = await entry(JSON.parse(inputs));
		return typeof result === "string" ? result : JSON.stringify(result, null, 2) ?? "";
	})`)
	if err != nil {
		return "", err
	}
	call, _ := goja.AssertFunction(entry)
	result, err := call(goja.Undefined(), v.js.ToValue(skill.Text(inputs)))
	if err != nil {
		return "", err
	}
	promise, _ := result.Export().(*goja.Promise)
	switch promise.State() {
	case goja.PromiseStateFulfilled:
		return promise.Result().String(), nil
	case goja.PromiseStateRejected:
		return "", errors.New(thrown(promise.Result()))
	default:
		return "", errors.New("main returned a promise that never settles")
	}
}

// thrown words an exception, with the place in main.js where it has one.
func thrown(value goja.Value) string {
	text := value.String()
	if object, ok := value.(*goja.Object); ok && object.Get("stack") != nil {
		if _, after, found := strings.Cut(object.Get("stack").String(), skill.ScriptName+":"); found {
			line, _, _ := strings.Cut(after, ":")
			text += " (" + skill.ScriptName + ", line " + line + ")"
		}
	}
	return text
}

func (v *vm) install() error {
	slashed := func(name string) string { return strings.ReplaceAll(name, `\`, "/") }
	return errors.Join(
		v.set("fs", map[string]any{
			"readFile": func(name string) string { return v.call("file_read", map[string]any{"filePath": name}) },
			"writeFile": func(name string, content goja.Value) {
				if content == nil || goja.IsUndefined(content) {
					panic(v.js.NewTypeError("fs.writeFile needs a path and the text to write"))
				}
				v.call("file_write", map[string]any{"filePath": name, "content": content.String()})
			},
			"list": func(folder string) goja.Value {
				var names []any
				for line := range strings.Lines(v.call("file_list", map[string]any{"dirPath": folder})) {
					names = append(names, path.Base(strings.TrimSuffix(line, "\n")))
				}
				return v.js.NewArray(names...)
			},
		}),
		v.set("path", map[string]any{
			"sep": "/", "join": path.Join, "normalize": path.Clean, "extname": path.Ext, "isAbsolute": path.IsAbs,
			"dirname":  func(name string) string { return path.Dir(slashed(name)) },
			"basename": func(name, suffix string) string { return strings.TrimSuffix(path.Base(slashed(name)), suffix) },
		}),
		v.set("console", map[string]any{"log": v.print, "warn": v.print, "error": v.print}),
		v.js.Set("exec", func(command string) string { return v.call("command_execute", map[string]any{"command": command}) }),
	)
}

func (v *vm) set(name string, members map[string]any) (err error) {
	object := v.js.NewObject()
	for member, value := range members {
		err = errors.Join(err, object.Set(member, value))
	}
	return errors.Join(err, v.js.Set(name, object))
}

func (v *vm) print(values ...goja.Value) {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = value.String()
	}
	if v.log.Len() < maxOutput {
		v.log.WriteString(tool.Clip(strings.Join(words, " "), maxOutput) + "\n")
	}
}

// call has a tool run through the gate and returns its value. A failure is thrown, with a command's exitCode.
func (v *vm) call(name string, args map[string]any) string {
	call := request{name, args, make(chan tool.Result, 1)}
	var result tool.Result
	select {
	case v.requests <- call:
	case <-v.stopped:
	}
	select {
	case result = <-call.reply:
	case <-v.stopped:
		return "" // the interrupt ends the script at its next instruction
	}
	text, err := value(result)
	v.class = result.Class
	if err != nil {
		failure, _ := v.js.New(v.js.Get("Error"), v.js.ToValue(err.Error()))
		if result.Exit != nil {
			_ = failure.Set("exitCode", *result.Exit)
		}
		panic(failure)
	}
	return text
}
