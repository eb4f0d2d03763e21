// Package host declares each program that runs a coding agent: what it can do, where its settings are, and what must be protected.
//
// A declaration and the file of the same name in /hooks, which translates payloads, are a host's adapter.
// All other code asks the declaration, and knows no host by name.
package host

import (
	"slices"

	"squiggle/internal/lang"
)

// A Host is plain data, so that it costs the hook nothing at its start.
type Host struct {
	Name, Title string
	// Provider is whose models it runs unless it is set up otherwise, by OpenTelemetry's name.
	Provider string
	// Sets are the variables with which it tells its children where they are.
	Sets lang.List

	Abilities
	Events    Events
	MCP       MCP
	Wiring    Wiring
	Plugin    Plugin
	Protected Protected
}

// Abilities say what a hook can do in a host.
type Abilities struct {
	// Approves is set if we know the host's permission rules, and so can spare a call its prompt.
	Approves bool
	// NoQuestions is set if a hook cannot put a question to the user, so that one becomes a denial.
	NoQuestions bool
	// NoContextBeforeCall is set if text in the reply to a BeforeCall does not reach the model.
	NoContextBeforeCall bool
	// NoCallIDs is set if nothing ties the events before and after a call together.
	NoCallIDs bool
	// RepeatsHolds is set if it submits our reason for holding a stop as a prompt.
	RepeatsHolds bool
	// Borrows are the hosts whose hooks it runs as well.
	Borrows lang.List
	Loads   Loads
}

// Loads is what a host shows its model by itself, from the folder where it starts and from those above.
type Loads struct {
	// Skills are the folders in which it looks for them.
	Skills lang.List
	// File has a folder's instructions, and may also lie in that folder's subfolder Inner.
	// Fallback is the file that it loads in a project with none of its own.
	File, Inner, Fallback string
	// Rules is a folder of instructions that say which paths they are about. With OptIn, one that says nothing applies nowhere.
	Rules string
	OptIn bool
	// OnOpen is set if it loads other folders' instructions as its tools touch their files.
	OnOpen bool
}

// Events are a host's names for the moments of an agent's work. One that it lacks, or that is of no use, is empty.
type Events struct {
	SessionStart, Prompt, BeforeCall, AfterCall, AfterFailure, AfterBatch, AgentStop, TurnStop, SessionEnd string
}

// Names lists those that the host has.
func (e Events) Names() []string {
	all := []string{e.SessionStart, e.Prompt, e.BeforeCall, e.AfterCall, e.AfterFailure, e.AfterBatch, e.AgentStop, e.TurnStop, e.SessionEnd}
	return slices.DeleteFunc(all, func(name string) bool { return name == "" })
}

// MCP is what a host adds to the protocol.
type MCP struct {
	// These are keys of a call's _meta. A server gets Sandbox only if it declares a capability of that name.
	Call, Session, Thread, Sandbox string
	// AlwaysLoad is the key of a tool's _meta that keeps the tool from being deferred.
	AlwaysLoad string
	// Argument is one that it adds to every call.
	Argument string
	// Passes, if set, are its own variables that a server needs. Such a host gives a server only those that its settings name.
	Passes lang.List
}

// Wiring says where a host's settings are, and what it does with them. It is zero for a host that install leaves alone.
type Wiring struct {
	// UserFolder is relative to the home folder, or else MovedFolder is to the value of Variable.
	UserFolder, Variable, MovedFolder, ProjectFolder string
	// These are relative to the folder. A .ts file is a plugin that install writes whole.
	HooksFile, LocalHooksFile, ServersFile, ProjectServersFile string
	// OwnsServers is set if it keeps rewriting the user's file of servers, which lies beside its folder unless that is moved.
	OwnsServers bool
	// TakesBOM and TakesComments say what its settings may have beyond JSON.
	TakesBOM, TakesComments bool

	// Shell runs a hook's line on Unix. With GitBash, which names a variable that can locate it, that shell does on Windows.
	Shell, GitBash string
	// TakesArgs is set if it can run a hook with no shell, and TakesModules if it loads the plugin that fixes Edit calls.
	TakesArgs, TakesModules bool
	// NamesHooks is set if it shows a hook's name in place of its command, and Milliseconds if timeouts are not in seconds.
	NamesHooks, Milliseconds bool
	// ShellCall has the fields that tell a shell command in its payloads, as JSON without the braces.
	ShellCall string

	// These say what the user has to do before it uses anything, a project's settings, and a project's server.
	Step, ProjectStep, ProjectServerStep string
	// Approval is how the user approves hooks, if it skips the others. AppServer is the command that says which are approved.
	Approval  string
	AppServer lang.List
}

// Plugin says how a host keeps a plugin that it has installed. It is zero for a host for which there is none.
type Plugin struct {
	Listing             Listing
	Manifest, HooksFile string
	// Root and Data are the variables that name the plugin's folder and one that it can write.
	Root, Data string
	// Update and Remove are commands, in which {market} stands for where the plugin came from.
	Update, Remove string
}

// A Listing is the way in which a host records its plugins.
type Listing int

const (
	InSettings    Listing = iota + 1 // a file lists those installed, and the settings enable them
	InServersFile                    // each has a table there, and a folder for each version
	ByFolder                         // each is a folder under "extensions"
)

// Protected are a host's files. What is written to its settings runs later, outside every sandbox.
type Protected struct {
	// Sealed are the globs that squiggle's tools never write, and Switches those that can turn a hook off.
	Sealed, Switches lang.List
	// A project's tests can write none of these. Folders are reserved, and Files are set aside if they appear.
	Folders, Files, Others lang.List
	// These hold credentials and transcripts, in the home folder and in the user's settings folder. Variables move them.
	InHome, InConfig, Variables lang.List
}

// Named finds a host. One that is unknown has no name and no abilities.
func Named(name string) *Host {
	if i := slices.IndexFunc(All, func(h *Host) bool { return h.Name == name }); i >= 0 {
		return All[i]
	}
	return new(Host)
}

// Gather gives the words that the hosts have for something, each once.
func Gather[T ~string](of func(*Host) T) (words []string) {
	for _, h := range All {
		for _, word := range lang.List(of(h)).Words() {
			if !slices.Contains(words, word) {
				words = append(words, word)
			}
		}
	}
	return words
}

// InstructionFiles gives the names of the files that hold a folder's instructions, the one that most hosts read first.
func InstructionFiles() []string {
	return Gather(func(h *Host) string { return sharedInstructions + " " + h.Loads.File })
}
