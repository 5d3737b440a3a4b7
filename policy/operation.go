package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/yamlfile"
)

// Operation is a kind of action that a policy can allow.
type Operation string

// The operations. More will be added.
const (
	ReadStatus     Operation = "ReadStatus"     // status, lists and permission checks
	ControlSession Operation = "ControlSession" // pausing, resuming, hand-offs and sessions
	// LoadResource is a subresource, a frame or a connection. Only its origin is judged.
	LoadResource Operation = "LoadResource"
	// SignIn is a provider's tab arriving at a sign-in, consent or challenge host. It lets
	// the page load for the human; the agent may neither open nor read it.
	SignIn Operation = "SignIn"
	// SendSecret is a key or token leaving in a prompt, a file, typed text or an address.
	// The human is asked, unless the policy lists it as allowed or denied.
	SendSecret Operation = "SendSecret"
	// InterceptTraffic is answering, changing or aborting a page's requests.
	InterceptTraffic Operation = "InterceptTraffic"
	// AttachBrowser is using a browser that the server did not start. No preset allows it.
	AttachBrowser Operation = "AttachBrowser"
	// Download is saving a file that a page offers.
	Download Operation = "Download"
	// RawCDP is sending one of the permitted DevTools commands.
	RawCDP Operation = "RawCDP"
	// LaunchApp is starting an Electron app's processes. Only naming the app in Config.Apps allows it.
	LaunchApp Operation = "LaunchApp"
	// AttachApp is using the windows of an Electron app that is already running. No preset allows it.
	AttachApp Operation = "AttachApp"
	// ExecuteInMain is running a script in an Electron app's main process, with all of Node. No preset allows it.
	ExecuteInMain Operation = "ExecuteInMain"

	ReadContent           Operation = "ReadContent"
	ReadResponse          Operation = "ReadResponse"
	Navigate              Operation = "Navigate"
	Screenshot            Operation = "Screenshot"
	OpenTab               Operation = "OpenTab"
	CloseTab              Operation = "CloseTab"
	NewConversation       Operation = "NewConversation"
	ContinueConversation  Operation = "ContinueConversation"
	SendPrompt            Operation = "SendPrompt"
	Click                 Operation = "Click"
	ReadCookies           Operation = "ReadCookies"
	ReadStorage           Operation = "ReadStorage"
	TypeText              Operation = "TypeText"
	SubmitForm            Operation = "SubmitForm"
	AttachFile            Operation = "AttachFile"
	UploadFile            Operation = "UploadFile"
	DeleteConversation    Operation = "DeleteConversation"
	ClipboardAccess       Operation = "ClipboardAccess"
	MediaAccess           Operation = "MediaAccess"
	ExecuteScript         Operation = "ExecuteScript"
	AccessExtensions      Operation = "AccessExtensions"
	ExportData            Operation = "ExportData"
	ModifyBrowserSettings Operation = "ModifyBrowserSettings"
	ModifyAccountSettings Operation = "ModifyAccountSettings"
	ClearBrowsingData     Operation = "ClearBrowsingData"
	CancelSubscription    Operation = "CancelSubscription"
	FileSystemAccess      Operation = "FileSystemAccess"
	DeleteAccount         Operation = "DeleteAccount"
	ChangePassword        Operation = "ChangePassword"
	RevokeTokens          Operation = "RevokeTokens"
	ModifyPayment         Operation = "ModifyPayment"
)

const highestRisk = 10

var byRisk = [highestRisk + 1][]Operation{
	0:  {ReadStatus, ControlSession, LoadResource, ReadContent, ReadResponse},
	1:  {Navigate, Screenshot, SignIn},
	2:  {OpenTab, CloseTab, NewConversation, ContinueConversation},
	3:  {SendPrompt, SendSecret, Click, ReadCookies, ReadStorage, Download},
	4:  {TypeText},
	5:  {SubmitForm, AttachFile, AttachBrowser, AttachApp},
	6:  {UploadFile, DeleteConversation, ClipboardAccess, MediaAccess, InterceptTraffic},
	7:  {ExecuteScript, RawCDP, AccessExtensions, ExportData},
	8:  {LaunchApp, ModifyBrowserSettings},
	9:  {ExecuteInMain, ModifyAccountSettings, ClearBrowsingData, CancelSubscription, FileSystemAccess},
	10: {DeleteAccount, ChangePassword, RevokeTokens, ModifyPayment},
}

// Operations returns every operation, least risky first.
func Operations() []Operation { return slices.Concat(byRisk[:]...) }

// Risk is how much harm the operation can do, from 0 to 10. An unknown operation has risk 10.
func (o Operation) Risk() int {
	risk, _ := o.lookup()
	return risk
}

func (o Operation) lookup() (risk int, known bool) {
	for risk, operations := range byRisk {
		if slices.Contains(operations, o) {
			return risk, true
		}
	}
	return highestRisk, false
}

var withoutSeparators = strings.NewReplacer("_", "", "-", "", " ", "")

// ParseOperation accepts a name in any letter case, with or without underscores.
func ParseOperation(name string) (Operation, error) {
	bare := withoutSeparators.Replace(strings.TrimSpace(name))
	var names []string
	for _, o := range Operations() {
		if strings.EqualFold(bare, string(o)) {
			return o, nil
		}
		names = append(names, string(o))
	}
	return "", unknown("operation", name, names)
}

func unknown(what, word string, among []string) error {
	if near := yamlfile.Nearest(word, among); near != "" {
		return fmt.Errorf("unknown %s %.80q; did you mean %q?", what, word, near)
	}
	return fmt.Errorf("unknown %s %.80q; use one of %s", what, word, strings.Join(among, ", "))
}
