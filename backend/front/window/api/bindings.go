package api

// Bindings returns the structs whose exported methods the frontend may call. Run `make bindings` after a change.
func Bindings(s *Session) []any {
	return []any{
		NewWorkbench(s),
		NewFiles(s),
		NewCommands(s),
		NewSettings(s),
		NewModels(s),
		NewSkills(s),
		NewMCP(s),
		NewRuns(s),
		NewBoard(s),
		NewLoops(s),
		NewGit(s),
		NewLanguages(s),
		NewSecurity(s),
	}
}
