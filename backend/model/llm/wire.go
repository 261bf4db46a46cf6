package llm

import (
	"context"
	"net/http"
)

// Wire speaks one format to one model. It makes a single attempt, and expects messages that Tidy has put in order.
// A failure is an *Error.
type Wire interface {
	Stream(ctx context.Context, request Request, emit func(Delta)) (Reply, error)
}

// Target is a model at a server, and how to ask it.
type Target struct {
	Model string
	// Identity tells this model at this server from all others. It owns the Opaque data of its replies.
	Identity string
	BaseURL  string
	Key      string
	Headers  map[string]string
	Client   *http.Client

	Temperature *float64
	// Effort is how hard the model reasons: empty for its default, else "none", "low", "medium", "high" and so on.
	Effort string
	// Window is the context to ask for, where the client sets it.
	Window int
	// CachesIfAsked and StreamsCallsIfAsked are set for a chat server that does not do so unbidden.
	CachesIfAsked, StreamsCallsIfAsked bool
	Quirks                             Quirks
}

// Quirks are the ways in which a server departs from the plain form of its wire format.
type Quirks struct {
	MaxCompletionTokens bool `json:"maxCompletionTokens,omitempty"`
	// OutputLimit is the largest output limit that the server takes. Below zero, it takes none.
	OutputLimit int `json:"outputLimit,omitempty"`

	DemandsReasoning bool `json:"demandsReasoning,omitempty"`
	RefusesReasoning bool `json:"refusesReasoning,omitempty"`
	// DemandsSignature wants a thought signature on every call, even one that another model made.
	DemandsSignature bool `json:"demandsSignature,omitempty"`
	// AdaptiveThinking takes an effort where older models take a budget of tokens.
	AdaptiveThinking bool `json:"adaptiveThinking,omitempty"`
	// ThinksBetweenTools has notes between calls as its least thinking, and AlwaysThinks has a low effort.
	ThinksBetweenTools bool `json:"thinksBetweenTools,omitempty"`
	AlwaysThinks       bool `json:"alwaysThinks,omitempty"`
	// NoTopEffort takes "high" in place of the efforts above it.
	NoTopEffort bool `json:"noTopEffort,omitempty"`

	// ToolsForbidEffort takes tools only with the effort "none".
	ToolsForbidEffort bool `json:"toolsForbidEffort,omitempty"`

	NoTemperature      bool `json:"noTemperature,omitempty"`
	NoEffort           bool `json:"noEffort,omitempty"`
	NoReasoningSummary bool `json:"noReasoningSummary,omitempty"`
	NoSealedReasoning  bool `json:"noSealedReasoning,omitempty"`
	NoStreamOptions    bool `json:"noStreamOptions,omitempty"`
	NoCacheHints       bool `json:"noCacheHints,omitempty"`
	NoStreamedCalls    bool `json:"noStreamedCalls,omitempty"`
	NoImages           bool `json:"noImages,omitempty"`
	NoSystemRole       bool `json:"noSystemRole,omitempty"`
	NoTools            bool `json:"noTools,omitempty"`
	// NoFinishReason ends every stream with [DONE] alone.
	NoFinishReason bool `json:"noFinishReason,omitempty"`

	// Alternate wants user and assistant to take strict turns.
	Alternate bool `json:"alternate,omitempty"`
	// ShortIDs wants call ids of exactly nine letters and digits.
	ShortIDs bool `json:"shortIds,omitempty"`
	// PlainSchemas takes only the core of JSON Schema.
	PlainSchemas bool `json:"plainSchemas,omitempty"`
}

// Seal wraps data so that it is replayed to this target alone.
func (t Target) Seal(data any) *Opaque { return &Opaque{Model: t.Identity, Data: JSON(data)} }
