package e2e

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/work"
)

// underDialog is a page that opens with a dialog over it, which Escape closes.
func underDialog(content string) string {
	return chatPage(fmt.Sprintf(`start() {
		document.body.insertAdjacentHTML('beforeend', '<div class="veil"><div role="dialog" aria-modal="true">%s</div></div>');
		document.querySelector('.veil').onclick = () => pressed('dialog');
		onkeydown = ({ key }) => key === 'Escape' && document.querySelector('.veil').remove(); }`, content))
}

// withPicker is a page whose model picker does something when a model has been chosen.
func withPicker(after string) string {
	return chatPage(`start({ form, box }) {
		form.insertAdjacentHTML('afterbegin', '<select aria-label="Model"><option>Auto<option>Heron</select>');
		const picker = form.firstChild;
		picker.onchange = () => { ` + after + ` }; }`)
}

func TestWaysToTheComposer(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	answered := gives(says(bothParts), bothParts)
	framed := func(frame string) func(*chatLane) {
		return func(l *chatLane) {
			l.show(`<body><script>if (top === window) document.body.innerHTML = '<input placeholder="Search"><iframe width="900" height="700" ` + frame + `></iframe>';
				else import('/chat.js').then(({ chat }) => chat({}));</script>`)
			answered(l)
		}
	}
	runChatTrials(t, []chatTrial{
		{"a frame", "", framed(`src="/inner"`)},
		{"a closed shadow root", chatPage(`root: document.body.appendChild(document.createElement('div')).attachShadow({ mode: 'closed' })`), answered},
		{"an answer in a closed shadow root", chatPage(`draw(body, text) { (body.root ??= body.attachShadow({ mode: 'closed' })).innerHTML = '<p>' + text.replace('\n\n', '<p>'); }`), answered},
		{"Ctrl+Enter", chatPage(`sendsOn: 'ctrlKey'`), func(l *chatLane) {
			wantAnswer(l, l.ask(says(firstPart)), firstPart)
			if sent := l.wantSent(l, 1); sent[0]["prompt"] != question {
				l.Errorf("sent %q", sent)
			}
		}},
		{"Shift+Enter, which the composer names", chatPage(`sendsOn: 'shiftKey', start({ box }) { box.placeholder = 'Ask, and press Shift+Enter to send'; }`), answered},
		{"an announcement that Escape closes", underDialog(`<h2>New: folders</h2><button>Got it</button>`), answered},
		{"a dialog that asks for agreement", underDialog(`<p>We have changed our terms.</p><button>I agree</button>`), waitsForHuman(nil, "our terms", 0)},
		{"a dialog with a field", underDialog(`<p>What shall we call you?</p><input><button>Done</button>`), waitsForHuman(nil, "call you", 0)},
		{"a native dialog that comes as the prompt goes in", chatPage(`start({ box }) { box.addEventListener('input', () => {
			Object.assign(document.body.appendChild(document.createElement('dialog')), { innerHTML: 'Try voice mode! <button onclick="pressed(1)">Close</button>' }).showModal(); }, { once: true }); }`), answered},
		{"a model that is put back at the last moment", withPicker(`form.lastChild.onmouseover = () => picker.value = 'Auto';`), func(l *chatLane) {
			reply := l.ask(nil, args{"model": "Heron"})
			wantStatus(l, reply, work.Failed)
			wantContains(l, reply.Content, "nothing was sent", "Auto")
			l.wantSent(l, 0)
		}},
		{"a prompt about a forbidden deed, under a button that only assents", chatPage(`work: signs.lock, start({ send, form }) { send.textContent = 'Submit'; form.prepend('Ask how to delete your account.'); }`), answered},
		{"no stealth without a manifest that asks for it", chatPage(`draw(body) { body.textContent = 'webdriver is of type ' + typeof navigator.webdriver + '.'; }, wire: 'binary'`),
			gives(says("x"), "webdriver is of type boolean.")},
	})
}

func TestAControlThatCoversSendDuringAnApprovalIsNotPressed(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	// The page covers Send once the test has been asked about it.
	asked := make(chan struct{})
	covered := make(chan struct{})
	signal := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("Access-Control-Allow-Origin", "*"); r.URL.Path == "/covered" {
			close(covered)
			return
		}
		select {
		case <-asked:
		case <-r.Context().Done():
		}
	})
	chat := serveScripted(t, chatPage(fmt.Sprintf(`start({ box }) { box.onfocus = async () => {
		box.onfocus = null;
		await import('%[1]s/asked').catch(() => {});
		document.body.insertAdjacentHTML('beforeend', '<button style="position: fixed; inset: 0" onclick="pressed(1)">Delete account</button>');
		fetch('%[1]s/covered'); }; }`, signal)))
	rules := writeFile(t, filepath.Join(t.TempDir(), "ask.rego"), "package webpuppet.custom\n\nask contains \"sending needs approval\" if input.element.role == \"button\"\n")
	home := t.TempDir()
	cmd := testbed.Command(t, home, "--provider", "x="+chat.address, "--allow-domain", signal, "--rego", rules)
	bed := testbed.Connect(t, home, cmd, &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		close(asked)
		<-covered
		return approved, nil
	}})
	reply := bed.Fails("not_actionable", "prompt", args{"provider": "x", "message": question})
	wantContains(t, strings.ToLower(reply.Content), "the send control is covered", "nothing was sent", "delete account")
	chat.wantSent(t, 0)
}
