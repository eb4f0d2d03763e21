package trace

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"squiggle/internal/testenv"
)

func TestThePageScriptIsWellTyped(t *testing.T) {
	t.Parallel()
	if out, err := exec.Command(testenv.Tool(t, "tsc"), "-p", "page").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// A tab is one in headless Chromium.
type tab struct {
	ctx context.Context

	mu     sync.Mutex
	faults []string // errors, breaches of the page's policy, and requests
}

func newTab(t *testing.T) *tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Tool(t, "chromium")), chromedp.WindowSize(1280, 900),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	b := new(tab)
	b.ctx, stop = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		b.mu.Lock()
		defer b.mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			b.faults = append(b.faults, e.ExceptionDetails.Exception.Description)
		case *log.EventEntryAdded:
			b.faults = append(b.faults, e.Entry.Text)
		case *network.EventRequestWillBeSent:
			if !strings.HasSuffix(e.Request.URL, "/page.html") {
				b.faults = append(b.faults, "a request for "+e.Request.URL)
			}
		}
	}))
	t.Cleanup(stop)
	return b
}

func (b *tab) takeFaults() (faults []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	faults, b.faults = b.faults, nil
	return faults
}

// A visit is a test's use of a page. It ends with no fault.
type visit struct {
	*tab
	t *testing.T
}

func (b *tab) visit(t *testing.T, trace *Trace) visit {
	var page bytes.Buffer
	must(t, trace.WritePage(&page))
	path := filepath.Join(t.TempDir(), "page.html")
	must(t, os.WriteFile(path, page.Bytes(), 0o600))
	must(t, chromedp.Do(b.ctx, chromedp.Navigate("file://"+filepath.ToSlash(path))))
	t.Cleanup(func() {
		if faults := b.takeFaults(); faults != nil {
			t.Errorf("the browser saw %q", faults)
		}
	})
	return visit{b, t}
}

func (v visit) press(keys string) visit {
	v.t.Helper()
	for _, r := range keys {
		// As from a keyboard, the text comes with the key, so that a handler can keep it from being typed.
		events := kb.Encode(r)
		down, up := events[0], events[len(events)-1]
		down.Type, down.Text = input.DispatchKeyEventTypeKeyDown, events[len(events)/2].Text
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			_, err := chromedp.Call(v.ctx, input.DispatchKeyEvent, *event)
			must(v.t, err)
		}
	}
	return v
}

// value gives an expression's, once the page has been drawn. In it, $ finds an element and $$ counts them.
func (v visit) value(expression string) string {
	v.t.Helper()
	script := `new Promise(done => requestAnimationFrame(() => setTimeout(done))).then(() => {
		const $ = s => document.querySelector(s), $$ = s => document.querySelectorAll(s).length;
		return String(` + expression + `) })`
	text, err := chromedp.Run(v.ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
	must(v.t, err)
	return text
}

func (v visit) has(expression, want string) {
	v.t.Helper()
	_, notNumber := strconv.Atoi(want)
	if got := v.value(expression); !strings.Contains(got, want) || notNumber == nil && got != want {
		v.t.Errorf("%s is %.300q, and not %q", expression, got, want)
	}
}

const (
	focusedRow = `document.activeElement.closest(".row").innerText`
	isInView   = `(r => r.top >= $(".bar").getBoundingClientRect().bottom - 1 && r.bottom <= innerHeight)(document.activeElement.getBoundingClientRect())`
)

func TestThePageInChromium(t *testing.T) {
	t.Parallel()
	b := newTab(t)
	t.Run("by keyboard", func(t *testing.T) { useByKeyboard(b.visit(t, open(t, samplePath))) })
	t.Run("in light and dark", func(t *testing.T) { readInBothThemes(b.visit(t, open(t, samplePath))) })
	t.Run("full of markup", func(t *testing.T) { readMarkup(b.visit(t, filledWith(t, markup))) })
	t.Run("of 10,000 events", func(t *testing.T) { searchLongSession(b.visit(t, longSession(t))) })
}

func useByKeyboard(v visit) {
	v.has(`$$("article")`, "5")
	v.has(`$("#chart").textContent`, "a3f9c21")
	v.press("\t\t"+kb.ArrowRight+kb.ArrowRight+kb.ArrowRight).has(`$("#chart").ariaValueText`, "step 2: Edit store/store.go · 3 open errors")
	v.press(kb.Enter).has(focusedRow, "+func Lookup(id string, limit int)")
	v.has(focusedRow, "squiggle: 3 new errors in 3 files")
	v.press("n").has(focusedRow, "old_string is not in api/api.go")
	v.press("j"+kb.Enter).has(focusedRow, "1 fixed, 2 still open")
	v.press("/no rule").has(`$$(".row")`, "1")
	v.press(kb.Enter).has(focusedRow, "API_TOKEN=[redacted] make test")
	v.press("/"+strings.Repeat(kb.Backspace, 7)+"\t"+kb.ArrowDown).has(`$("#count").textContent`, " of ")
	v.press(kb.ArrowDown).has(`$$(".row")`, "4") // the subagent's three steps and its stop
	v.value(`$("#squiggles button:nth-of-type(2)").focus()`)
	v.press(kb.Enter).has(focusedRow, "%s") // a link lifts the filter that hides its row
}

func readInBothThemes(v visit) {
	// The least contrast of any text with what is behind it, as WCAG measures it.
	const contrast = `(() => {
		const pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
		const paint = colour => { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1) };
		const light = () => [.2126, .7152, .0722].reduce((sum, k, i) => sum + k * ((pen.getImageData(0, 0, 1, 1).data[i] / 255 + .055) / 1.055) ** 2.4, .05);
		const behind = e => { if (e) { behind(e.parentElement); paint(getComputedStyle(e).backgroundColor) } };
		return Math.min(...[...document.querySelectorAll("body :not(svg *, option, script, noscript)")].filter(e => e.firstChild?.data?.trim()).map(e => {
			behind(e); const back = light(); paint(getComputedStyle(e).color); const front = light();
			return Math.max(back, front) / Math.min(back, front) })) })()`
	v.value(`document.querySelectorAll(".row").forEach(row => row.open = true), $("#theme").focus()`)
	seen := map[string]bool{}
	for range 2 {
		seen[v.press(kb.Enter).value(`getComputedStyle(document.body).backgroundColor`)] = true
		if least, _ := strconv.ParseFloat(v.value(contrast), 64); !(least >= 4.5 && least < 21) {
			v.t.Errorf("in %s, some text has a contrast of %.2f", v.value("document.documentElement.dataset.theme"), least)
		}
	}
	if len(seen) != 2 {
		v.t.Errorf("the backgrounds are %v", seen)
	}
}

const markup = `</script><!--<img src=x onerror="window.ran=1"><b id=title>"'&amp;{{script}}`

func readMarkup(v visit) {
	v.value(`document.querySelectorAll(".row").forEach(row => row.open = true)`)
	v.has(`[window.ran, $$("img, b[id]"), $$("script")]`, ",0,2")
	for _, where := range []string{"title", "#title", "#about", ".title", "pre.told", "pre.diff", "pre.text", "h3:has(+ .diff)", "#squiggles code", "#squiggles p"} {
		v.has(`$("`+where+`").textContent`, markup)
	}
	if faults := v.takeFaults(); faults != nil {
		v.t.Errorf("the browser saw %q", faults)
	}
	// Had the script a fault, the policy would still keep markup from being made of text.
	v.has(`(() => { try { document.body.innerHTML = "<b>" } catch (e) { return e } })()`, "TrustedHTML")
	v.value("0")
	v.takeFaults()
}

func longSession(t testing.TB) *Trace {
	records := []Record{{Kind: Began, Base: &Base{Session: "long"}}}
	for i := 1; i < 10_000; i++ {
		call, agent := Call{ID: strconv.Itoa(i), Tool: "Edit", Reach: namedFiles, Paths: []string{fmt.Sprintf("pkg/file%d.go", i)}}, []string{"", "one", "two"}[i/700%3]
		records = append(records,
			Record{Kind: AfterCall, Agent: agent, Calls: []Call{call}},
			Record{Kind: Changed, Agent: agent, Change: &Change{Path: call.Paths[0], By: ByAgent, Call: call.ID, Diff: fmt.Sprintf("@@ -1,1 +1,1 @@\n-old\n+new%d;\n", i)}})
		if kind := map[int]Kind{0: Opened, 7: Fixed}[i%10]; kind != "" {
			records = append(records, Record{Kind: kind, Agent: agent, Squiggle: &Squiggle{ID: i / 10, Path: "f.go", Line: i, Message: "undefined: x"}})
		}
	}
	return traceOf(t, records...)
}

func searchLongSession(v visit) {
	v.has(`$("#count").textContent`, "10,000 events")
	v.value(`$("#squiggles").scrollIntoView(), $("#squiggles").scrollTop = 1e6`)
	v.value("0")
	v.has(`$("#squiggles").textContent`, "f.go:9990:0")
	v.press("\t\t"+kb.End+kb.PageDown+kb.Enter).has(focusedRow, "+new9499;")
	v.has(isInView, "true")
	v.press("n").has(focusedRow, "file9500.go")
	v.has(isInView, "true")
	v.press("/w7777;").has(`$("#count").textContent`, "1 of 10,000 events")
}
