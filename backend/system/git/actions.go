package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"loopagent/backend/base/phrase"
)

// Stage puts files into the index as they are on disk. Their names are never read as patterns.
func (r Repository) Stage(ctx context.Context, entries []Entry) error {
	var names, gone strings.Builder
	for _, e := range entries {
		if e.Unstaged == Conflicted {
			data, _ := r.onDisk(ctx, e) // what cannot be read as text has no marks
			if bytes.Contains(append([]byte{'\n'}, data...), []byte("\n<<<<<<< ")) && bytes.Contains(data, []byte("\n>>>>>>> ")) {
				return phrase.Errorf("git.marked", "%s still holds the marks of a conflict; join the two sides first", e.Path)
			}
		}
		if e.Unstaged == Deleted {
			gone.WriteString(e.Path + "\x00")
		} else {
			names.WriteString(e.Path + "\x00")
		}
	}
	if gone.Len() > 0 { // by force, since git would not look through a link that has taken their folder's place
		if err := r.act(ctx, gone.String(), "update-index", "--force-remove", "-z", "--stdin"); err != nil {
			return err
		}
	}
	return r.act(ctx, names.String(), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
}

// Unstage gives files in the index what the last commit has, if there is one. The disk is left alone.
func (r Repository) Unstage(ctx context.Context, entries []Entry) error {
	objects := map[string]object{}
	for _, e := range entries {
		objects[e.Path] = object{}
	}
	for _, e := range entries {
		objects[cmp.Or(e.From, e.Path)] = e.head
	}
	return r.setIndex(ctx, objects)
}

func (r Repository) setIndex(ctx context.Context, objects map[string]object) error {
	nothing := strings.Repeat("0", len(r.ask(ctx, "hash-object", "--stdin")))
	var gone, put strings.Builder
	for name, o := range objects {
		if o == (object{}) {
			fmt.Fprintf(&gone, "0 %s\t%s\x00", nothing, name)
		} else {
			fmt.Fprintf(&put, "%s %s\t%s\x00", o.mode, o.id, name)
		}
	}
	if err := r.act(ctx, gone.String()+put.String(), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	// The new entries know no times, so that every status would read their files. Failing to mend that only costs time.
	_ = r.act(ctx, "", "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh")
	return nil
}

// CheckIdentity says so if git would not know whom to name in a commit.
func (r Repository) CheckIdentity(ctx context.Context) error {
	if r.ask(ctx, "var", "GIT_AUTHOR_IDENT") == "" || r.ask(ctx, "var", "GIT_COMMITTER_IDENT") == "" {
		return phrase.Errorf("git.noIdentity", "git does not know who you are; set user.name and user.email with `git config`")
	}
	return nil
}

// SetIdentity tells this repository who commits.
func (r Repository) SetIdentity(ctx context.Context, name, email string) error {
	if err := r.act(ctx, "", "config", "--local", "--", "user.name", name); err != nil {
		return err
	}
	return r.act(ctx, "", "config", "--local", "--", "user.email", email)
}

// Commit commits the index, and returns the short name of the commit.
func (r Repository) Commit(ctx context.Context, message string) (string, error) {
	// A line that begins with # is the person's own, since no editor has added comments.
	if err := r.act(ctx, message, "commit", "--quiet", "--cleanup=whitespace", "--file=-"); err != nil {
		return "", err
	}
	return r.ask(context.WithoutCancel(ctx), "rev-parse", "--short", "HEAD"), nil
}

// NewBranch makes a branch at the last commit, and goes on to it.
func (r Repository) NewBranch(ctx context.Context, name string) error {
	if r.ask(ctx, "check-ref-format", "--branch", name) != name || name == "" {
		return phrase.Errorf("git.badBranch",
			"%q cannot name a branch; leave out spaces, \"..\", a dash at the start, and any of ~ ^ : ? * [ \\", name)
	}
	return r.act(ctx, "", "switch", "--quiet", "--no-track", "--create", name)
}

// Push sends the branch to its upstream. One that has none is given a branch of its own name on the remote.
func (r Repository) Push(ctx context.Context, status Status) error {
	switch {
	case status.Head == "":
		return phrase.Errorf("git.noCommit", "there is no commit to push yet")
	case status.Branch == "":
		return phrase.Errorf("git.detached", "HEAD is on no branch, so there is none to push; make a new branch first")
	case status.Upstream != "":
		return r.act(ctx, "", "push")
	}
	remote := cmp.Or(r.ask(ctx, "config", "branch."+status.Branch+".pushRemote"), r.ask(ctx, "config", "remote.pushDefault"))
	switch remotes := strings.Fields(r.ask(ctx, "remote")); {
	case remote != "":
	case len(remotes) == 0:
		return phrase.Errorf("git.noRemote", "the repository has no remote; add one with `git remote add origin ADDRESS`")
	case len(remotes) == 1:
		remote = remotes[0]
	case slices.Contains(remotes, "origin"):
		remote = "origin"
	default:
		return phrase.Errorf("git.whichRemote", "choose one of the remotes %s with `git config remote.pushDefault NAME`", phrase.List(remotes))
	}
	ref := "refs/heads/" + status.Branch
	return r.act(ctx, "", "push", "--set-upstream", "--", remote, ref+":"+ref)
}
