//go:build browser

package report

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"lastcall/diagnose"
)

// tab is a page of Chromium's that ends the test on any error.
type tab struct {
	testing.TB
	ctx context.Context
}

func newTab(t testing.TB, options ...chromedp.ExecAllocatorOption) tab {
	// The sandbox needs what containers in CI lack, and the pages are the test's own.
	options = slices.Concat(chromedp.DefaultExecAllocatorOptions[:], options, []chromedp.ExecAllocatorOption{
		chromedp.NoSandbox, chromedp.WSURLReadTimeout(2 * time.Minute),
	})
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(1280, 720)); err != nil {
		t.Fatalf("these tests need Chromium or Chrome on the PATH: %v", err)
	}
	return tab{t, ctx}
}

func (p tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.Fatal(err)
	}
}

func saved(t testing.TB, run Run) (url string) {
	dir := t.TempDir()
	if err := (output[Run]{PageFile, pageSignature, writeHTML}).save(dir, run); err != nil {
		t.Fatal(err)
	}
	return "file://" + filepath.Join(dir, PageFile)
}

func (p tab) open(result *diagnose.Result) {
	p.Helper()
	p.do(chromedp.Navigate(saved(p, Run{Result: result})))
}

func eval[T any](p tab, script string) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](script))
	if err != nil {
		p.Fatalf("%s: %v", script, err)
	}
	return value
}

func (p tab) text(selector string) string {
	p.Helper()
	return eval[string](p, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent).join("|")`, selector))
}

func (p tab) press(selector, keys string) {
	p.Helper()
	eval[bool](p, fmt.Sprintf(`document.querySelector(%q).focus(), true`, selector))
	p.do(chromedp.KeyEvent(keys))
}

// pointOn scrolls to a shape, and gives the place on the screen where its outline starts.
func (p tab) pointOn(selector string) (x, y float64) {
	p.Helper()
	at := eval[[2]float64](p, fmt.Sprintf(`{
		const shape = document.querySelector(%q);
		shape.scrollIntoView({block: "center"});
		const point = shape.getPointAtLength(0).matrixTransform(shape.getScreenCTM());
		[point.x, point.y]
	}`, selector))
	return at[0], at[1]
}

func TestInABrowser(t *testing.T) {
	browser := newTab(t)
	for name, test := range map[string]func(*testing.T, tab){
		"every recording is drawn": everyRecordingIsDrawn, "the first screen": firstScreen, "a click tells the story": clickTellsTheStory,
		"zooming": zooming, "the keyboard": keyboard, "aligned pods": alignedPods, "hostile text": hostileText,
	} {
		t.Run(name, func(t *testing.T) { test(t, tab{t, browser.ctx}) })
	}
}

func everyRecordingIsDrawn(t *testing.T, p tab) {
	paths, _ := filepath.Glob("../diagnose/testdata/*.lastcall")
	if len(paths) == 0 {
		t.Fatal("there are no recordings")
	}
	for _, path := range paths {
		result := recorded(t, strings.TrimSuffix(filepath.Base(path), ".lastcall"))
		p.open(result)
		eval[bool](p, `showView(0), story.onchange(), true`)
		names := p.text("#timeline .pod button")
		for _, pod := range result.Pods {
			mustHold(t, path, names, pod.Name)
		}
		if told := eval[int](p, `failures.map(sentence).filter(s => !/NaN|undefined|null|ended as/.test(s)).length`); told != result.Requests.Lost+result.Requests.Retryable {
			t.Errorf("%s: %d failures have a story, of %+v", path, told, result.Requests)
		}
		if eval[bool](p, `/NaN|undefined|Infinity/.test(document.querySelector("#timeline").innerHTML + document.querySelector("#aligned").innerHTML)`) {
			t.Errorf("%s: a figure is missing from the drawing", path)
		}
	}
}

func firstScreen(t *testing.T, p tab) {
	p.open(recorded(t, "endpoint-removal-race"))
	mustHold(t, "the top", p.text("h1, #finding-0"), "FAIL", "endpoint-removal-race", "Fix:")
	if !eval[bool](p, `document.querySelector(".fix").getBoundingClientRect().bottom < innerHeight`) {
		t.Error("the fix is not on the first screen")
	}
	mustHold(t, "the timeline", p.text("#timeline .name"), "Ready endpoints", "Requests", "Errors", "Latency: ")
	if fetched := eval[int](p, `performance.getEntriesByType("resource").length`); fetched > 0 {
		t.Errorf("the page fetched %d things", fetched)
	}
}

func clickTellsTheStory(t *testing.T, p tab) {
	run := lossyRun("orders")
	run.Setup.Classes[0].Links[0].Label, run.Events[7].Text = "GET /cart", "closing the listener"
	p.open(diagnose.Judge(run))
	p.do(chromedp.MouseClickXY(p.pointOn("#timeline .pod .lost")))
	mustHold(t, "the story", p.text("#story"), "Failure 1 of 3", "closing the listener",
		"GET /cart (orders) went to orders on a new connection, 100 ms after the pod's deletion; 1.0 ms later it was refused, 51 ms after the listener closed.")
}

func zooming(t *testing.T, p tab) {
	p.open(diagnose.Judge(lossyRun("orders")))
	width := func() float64 {
		return eval[float64](p, `document.querySelector("#timeline .pod .lost").getBBox().width`)
	}
	whole, ticks := width(), p.text("#timeline .axis text")
	x, y := p.pointOn("#timeline .pod .lost")
	p.do(chromedp.MouseEvent("mousePressed", x-10, y, chromedp.ButtonLeft), chromedp.MouseEvent("mouseMoved", x+90, y, chromedp.ButtonLeft),
		chromedp.MouseEvent("mouseReleased", x+90, y, chromedp.ButtonLeft))
	if width() < 5*whole || p.text("#timeline .axis text") == ticks {
		t.Errorf("after a drag the failures span %v pixels, from %v, on the axis %s", width(), whole, p.text("#timeline .axis text"))
	}
	if p.press("#timeline [data-action=reset]", kb.Enter); width() != whole {
		t.Errorf("after a reset the failures span %v pixels, want %v", width(), whole)
	}
}

func keyboard(t *testing.T, p tab) {
	p.open(diagnose.Judge(lossyRun("orders")))
	seen := []string{p.text("#timeline .axis text")}
	for _, keys := range []string{"++", kb.ArrowLeft + kb.ArrowLeft, "-"} {
		p.press("#timeline", keys)
		if ticks := p.text("#timeline .axis text"); slices.Contains(seen, ticks) {
			t.Errorf("%q did not move the axis from %s", keys, ticks)
		} else {
			seen = append(seen, ticks)
		}
	}
	p.press("#timeline", "nnnp")
	if mustHold(t, "the story", p.text("#story"), "Failure 2 of 3"); !eval[bool](p, `!!document.querySelector("#timeline .chosen")`) {
		t.Error("the failure is not picked out")
	}
	if p.press("#timeline", kb.Escape); p.text("#story div") != "" {
		t.Error("Escape left the story open")
	}
	p.press("#timeline .pod button", kb.Enter)
	mustHold(t, "the pod's story", p.text("#story"), "+0.050 s  listener closed", "+0.400 s  exit 0")
	p.press("#finding-0 button", kb.Enter)
	mustHold(t, "the story", p.text("#story"), "Failure 1 of 3")
}

func alignedPods(t *testing.T, p tab) {
	p.open(recorded(t, "healthy"))
	starts := func(chart string) []string {
		return eval[[]string](p, `[...new Set([...document.querySelectorAll("`+chart+` .pod .prestop")].map(e => e.getAttribute("x")))]`)
	}
	if apart, together := starts("#timeline"), starts("#aligned"); len(apart) < 2 || len(together) != 1 {
		t.Errorf("the hooks start at %v on the timeline, and at %v when aligned", apart, together)
	}
}

func hostileText(t *testing.T, p tab) {
	elementsWith := func(text string) []string {
		p.do(chromedp.Navigate(saved(t, hostileRun(text))))
		p.press("#timeline", "n")
		mustHold(t, "the log", p.text("#story pre"), clip(visible(text), lineLimit))
		return eval[[]string](p, `[...document.querySelectorAll(":not(.axis *)")].map(e => e.tagName + e.getAttributeNames())`)
	}
	benign := elementsWith("orders")
	for name, text := range hostileTexts {
		if !slices.Equal(elementsWith(text), benign) {
			t.Errorf("the text %q changed the page's elements", name)
		}
	}

	words := []string{"lastcall", "--long", "POST /a?b=1&c=$HOME", "", hostileTexts["script"], "*"}
	p.open(&diagnose.Result{Command: words})
	printed, err := exec.Command("sh", "-c", `printf '%s\n' `+p.text("#command")).Output()
	if err != nil || string(printed) != strings.Join(words, "\n")+"\n" {
		t.Errorf("a shell reads the command as %q: %v", printed, err)
	}
}

func TestTheColoursFollowTheSystem(t *testing.T) {
	for scheme, want := range []string{"rgb(15, 18, 23)", "rgb(245, 246, 248)"} {
		p := newTab(t, chromedp.Flag("blink-settings", fmt.Sprint("preferredColorScheme=", scheme)))
		p.open(neverDeployed())
		if got := eval[string](p, `getComputedStyle(document.body).backgroundColor`); got != want {
			t.Errorf("the background is %s, want %s", got, want)
		}
	}
}

// rendererCPU is how many seconds of CPU the page's process has used.
func rendererCPU(ctx context.Context, t *chromedp.Target) (float64, error) {
	if _, err := cdp.Call(ctx, t, performance.Enable, performance.EnableParams{}); err != nil {
		return 0, err
	}
	found, err := cdp.Call(ctx, t, performance.GetMetrics, cdp.Empty{})
	for _, metric := range found.Metrics {
		if metric.Name == "ProcessTime" {
			return metric.Value, nil
		}
	}
	return 0, fmt.Errorf("no ProcessTime: %w", err)
}

// BenchmarkOpen times a million requests on 100 pods, from the navigation to the first drawn frame.
// On a busy machine, the CPU time says more than the clock.
func BenchmarkOpen(b *testing.B) {
	browser, url, cpu := newTab(b), saved(b, Run{Result: hugeRun()}), 0.0
	for b.Loop() {
		// A new tab has a new process, with nothing cached.
		ctx, closeTab := chromedp.NewContext(browser.ctx)
		p := tab{b, ctx}
		p.do(chromedp.EmulateViewport(1280, 720), chromedp.Navigate(url))
		drawn := `new Promise(done => requestAnimationFrame(() => setTimeout(() => done(document.querySelectorAll("#timeline .pod .lost").length))))`
		if lanes, err := chromedp.Run(p.ctx, chromedp.Evaluate[int](drawn, chromedp.EvalAwaitPromise)); lanes != 100 {
			b.Fatalf("%d lanes have failures: %v", lanes, err)
		}
		used, err := chromedp.Run(p.ctx, rendererCPU)
		if closeTab(); err != nil {
			b.Fatal(err)
		}
		cpu += used
	}
	b.ReportMetric(cpu/float64(b.N), "cpu-s/op")
	if info, err := os.Stat(strings.TrimPrefix(url, "file://")); err == nil {
		b.ReportMetric(float64(info.Size())/1e6, "MB")
	}
}
