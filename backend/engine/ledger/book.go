package ledger

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/url"
	"slices"
	"time"

	"loopagent/backend/base/fault"
	"loopagent/backend/base/phrase"
	"loopagent/backend/record/checkpoint"
	"loopagent/backend/record/event"
	"loopagent/backend/record/journal"
	"loopagent/backend/record/run"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/lease"
	"loopagent/backend/system/proc"
	"loopagent/backend/system/store"
	"loopagent/backend/system/textfile"
)

// ErrBusy reports that another run, in this program or another, holds the checkout or the conversation.
var ErrBusy = phrase.Errorf("busy", "this workspace is busy")

// patience outlasts a reader's look at a lease. Whoever settles waits longer, so that of two who meet, one goes on.
const patience = 250 * time.Millisecond

// Journal is the log, as ledgers use it.
type Journal interface {
	Append(workspace string, header event.Header, body event.Body) (journal.Appended, error)
	Replay(conversation, run string) ([]event.Event, error)
	Recent(conversation, run string) *run.Conversation
	KeepSnapshot(*run.Conversation)
	ReplayAlone(conversation, run string) (events []event.Event, last int64, err error)
	Unfinished(workspace string) ([]run.Summary, error)
	OtherReviews(workspace, conversation string) ([]*run.Run, error)
	FindRun(workspace, id string) (run.Summary, error)
	Load(id string) (*run.Run, error)
	Keep(run.Summary)
	Abandon(run string, cause error) error
}

// Book opens the ledgers of one checkout.
type Book struct {
	// Workspace is the folder under which history is kept. Files is the checkout, which may be another.
	Workspace   string
	Files       *folder.Folder
	Journal     Journal
	Checkpoints *checkpoint.Store
	Procs       *proc.Registry
	Leases      lease.Dir
	// Data is the folder of stored data, which no checkpoint holds.
	Data string
	// MaskSoFar hides keys in streamed text, and holds back what may be the start of one.
	MaskSoFar func(text string) (safe, held string)
	Observer  Observer
}

// Observer hears what a ledger commits and streams, in order. Its methods must return at once.
type Observer interface {
	Event(e event.Event, summary run.Summary)
	Delta(event.Delta)
}

// Claim says what a ledger is opened for.
type Claim struct {
	Run string
	// Conversation is empty to start a new one, whose ID is Begins if that is set.
	Conversation, Begins string
	// Writes takes the checkout's write lock.
	Writes bool
	// Acts is set if the run will go on, and so needs its orders unmasked.
	Acts bool
	// Starts is set if the run is a new one.
	Starts bool
	// Alone does without the conversation's other runs if their events cannot be read.
	Alone bool
}

// Checkout names the checkout in the journal: by its folder, or by "" if that is the workspace's own.
func (b *Book) Checkout() string {
	if b.Files.Root() == b.Workspace {
		return ""
	}
	return b.Files.Root()
}

// Open takes what a claim needs, settles what a crash left there, and replays the conversation.
func (b *Book) Open(claim Claim) (l *Ledger, err error) {
	var held []*lease.Lease
	defer func() {
		if l == nil {
			release(held)
		}
	}()
	take := func(name string, holds func(run.Summary) bool) error {
		taken, err := b.Leases.Take(name, patience)
		if errors.Is(err, lease.ErrHeld) {
			return b.busy(holds)
		}
		held = append(held, taken)
		return err
	}
	if claim.Conversation != "" {
		if err := take(conversationLease(claim.Conversation), claim.shares); err != nil {
			return nil, err
		}
	}
	if claim.Writes {
		if err := take(b.writeLock(), b.writesHere); err != nil {
			return nil, err
		}
	}
	if err := b.settleFor(claim); err != nil {
		return nil, err
	}
	if err := take(journal.LeaseOf(claim.Run), claim.shares); err != nil {
		return nil, err
	}
	state, err := b.replay(claim)
	if err == nil && claim.Conversation == "" {
		err = take(conversationLease(state.ID), claim.shares)
	}
	if err != nil {
		return nil, err
	}
	opened, err := b.ledger(claim.Run, state, held)
	if err == nil && claim.Writes {
		if err = opened.settleRestores(); err != nil {
			opened.Close()
			return nil, err
		}
	}
	if err == nil && claim.Starts {
		b.Journal.KeepSnapshot(state)
	}
	return opened, err
}

func (c Claim) shares(other run.Summary) bool { return other.Conversation == c.Conversation }

func (b *Book) writesHere(other run.Summary) bool {
	return other.Writes && other.Checkout == b.Checkout()
}

// conversationLease keeps a conversation to one writer, since its events are numbered with no gaps.
func conversationLease(id string) string { return "conversation-" + url.PathEscape(id) }

func (b *Book) writeLock() string { return textfile.Hash([]byte(b.Files.Root()))[:32] }

func release(held []*lease.Lease) {
	for _, one := range slices.Backward(held) {
		one.Release()
	}
}

// busy names the run that is in the way.
func (b *Book) busy(holds func(run.Summary) bool) error {
	runs, _ := b.Journal.Unfinished(b.Workspace)
	for _, other := range runs {
		if other.Status == event.Running && holds(other) {
			return phrase.Errorf("busy.run", "%w with run %s (%.80q); wait for it to end, or stop it", ErrBusy,
				other.Run, other.Goal)
		}
	}
	return phrase.Errorf("busy.other", "%w with an undo, or a run that is starting; try again in a moment", ErrBusy)
}

func (b *Book) replay(claim Claim) (*run.Conversation, error) {
	if claim.Conversation == "" {
		return run.Fold(cmp.Or(claim.Begins, journal.NewID()), nil), nil
	}
	unmasked := ""
	if claim.Acts {
		unmasked = claim.Run
	}
	recent := b.Journal.Recent(claim.Conversation, unmasked)
	if recent != nil && (claim.Starts || recent.Find(claim.Run) != nil) {
		return recent, nil
	}
	events, err := b.Journal.Replay(claim.Conversation, unmasked)
	if err != nil && claim.Alone {
		own, last, err := b.Journal.ReplayAlone(claim.Conversation, claim.Run)
		state := run.Fold(claim.Conversation, own)
		state.Seq = last
		return state, err
	}
	if err != nil {
		return nil, err
	}
	if len(events) == 0 {
		return nil, Gone(claim.Conversation)
	}
	return run.Fold(claim.Conversation, events), nil
}

// Gone is the error for a conversation that was deleted.
func Gone(conversation string) error {
	return phrase.Errorf("conversation.gone", "the conversation %s was deleted, or belongs to another folder; start a new one", conversation)
}

// Hold keeps every writer out of a conversation, such as to delete it.
func (b *Book) Hold(conversation string) (*lease.Lease, error) {
	return b.Leases.Take(conversationLease(conversation), patience)
}

// HoldStill waits until the files are in no passing state, and keeps them out of one: no landing is on trial, and no
// check has any swapped. That lasts until release.
func (b *Book) HoldStill(ctx context.Context) (release func(), err error) {
	landing, err := b.AwaitLandings(ctx)
	if err != nil {
		return nil, err
	}
	err = b.Recover()
	var swapping *lease.Lease
	if err == nil {
		swapping, err = b.Leases.Wait(ctx, b.swapLock())
	}
	if err != nil {
		landing.Release()
		return nil, err
	}
	return func() {
		swapping.Release()
		landing.Release()
	}, nil
}

// AwaitLandings waits its turn among those who land here, or copy from here.
func (b *Book) AwaitLandings(ctx context.Context) (*lease.Lease, error) {
	return b.Leases.Wait(ctx, b.writeLock()+"-landing")
}

// InUse reports whether a run or an undo is changing the checkout just now.
func (b *Book) InUse() bool { return b.Leases.Held(b.writeLock()) }

func (b *Book) swapLock() string { return b.writeLock() + "-swapped" }

// Recover settles the checkout's dead runs, as far as no live one is in the way.
func (b *Book) Recover() error { return b.settleFor(Claim{}) }

// settleFor closes the checkout's dead runs. It takes for a moment what the claim does not hold.
func (b *Book) settleFor(claim Claim) error {
	runs, err := b.Journal.Unfinished(b.Workspace)
	if err != nil {
		return err
	}
	for _, dead := range runs {
		if dead.Status == event.Running || dead.Checkout != b.Checkout() {
			continue
		}
		err := b.settleDead(claim, dead)
		inTheWay := claim.shares(dead) || (claim.Writes && dead.Writes)
		if errors.Is(err, lease.ErrHeld) {
			err = b.busy(b.writesHere)
		}
		if err != nil && inTheWay {
			return err
		}
	}
	return nil
}

func (b *Book) settleDead(claim Claim, dead run.Summary) error {
	if !claim.shares(dead) {
		held, err := b.Leases.Take(conversationLease(dead.Conversation), 8*patience)
		if err != nil {
			return err
		}
		defer held.Release()
	}
	if dead.Writes && !claim.Writes {
		held, err := b.Leases.Take(b.writeLock(), patience)
		if err != nil {
			return err
		}
		defer held.Release()
	}
	// Left in place, the dead run's lease file would stay for ever.
	if stale, err := b.Leases.Take(journal.LeaseOf(dead.Run), patience); err == nil {
		stale.Release()
	}
	err := fault.Contain(func() error { return b.closeDead(dead) })
	if err == nil || store.IsFull(err) { // with room on the disk, it can still be settled in full
		return err
	}
	slog.Error("a dead run could not be settled", "run", dead.Run, "error", err)
	proc.EndOrphans(dead.Run, nil)
	return b.Journal.Abandon(dead.Run, err)
}

func (b *Book) closeDead(dead run.Summary) error {
	state, err := b.replay(Claim{Run: dead.Run, Conversation: dead.Conversation})
	if err != nil || state.Find(dead.Run).Status != event.Running { // another program may have come first
		return err
	}
	l, err := b.ledger(dead.Run, state, nil)
	if err != nil {
		return err
	}
	defer l.Close()
	l.dead = true
	proc.EndOrphans(dead.Run, l.Run().Processes)
	ending := run.Died()
	if l.Run().PauseAsked {
		ending = run.PausedByPerson()
	}
	if err := l.Settle(); store.IsFull(err) {
		return err
	} else if err != nil {
		why := phrase.New("end.unsettled", "The program ended during the run, and its last action could not be settled: %v", err)
		ending = run.End(event.Interrupted, why)
	}
	if err := l.Withdraw(&ending.RunFinished); err != nil {
		return err
	}
	ending.Files, ending.Lines = l.Run().Files(), l.lines()
	return l.Append(l.withLosses(ending.RunFinished))
}
