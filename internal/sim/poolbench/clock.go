package poolbench

import (
	"container/heap"
	"iter"
	"time"
)

// clock is a notify.Clock in virtual time. What the pool would run as goroutines it runs as coroutines, one at a time
// and in a fixed order, so a seed always gives the same run. testing/synctest would not work outside a test binary.
type clock struct {
	elapsed   time.Duration
	events    events
	scheduled int
	running   *task
	spare     []*task // coroutines with nothing to do, since making one for each call would take most of the time
}

type task struct {
	work    func()
	resume  func() (struct{}, bool)
	end     func()
	suspend func(struct{}) bool
}

// epoch is the time at which every run starts.
var epoch = time.Unix(0, 0)

func (c *clock) Now() time.Time { return epoch.Add(c.elapsed) }

func (c *clock) AfterFunc(d time.Duration, f func()) (stop func()) {
	e := c.after(d, func() {
		t := c.spareTask()
		t.work = f
		c.switchTo(t)
	})
	return func() { e.run = nil }
}

func (c *clock) spareTask() *task {
	if n := len(c.spare); n > 0 {
		t := c.spare[n-1]
		c.spare = c.spare[:n-1]
		return t
	}
	t := &task{}
	t.resume, t.end = iter.Pull(func(yield func(struct{}) bool) {
		t.suspend = yield
		for more := true; more; more = yield(struct{}{}) {
			t.work()
			c.spare = append(c.spare, t)
		}
	})
	return t
}

// after schedules a function that does not wait. Those due at the same time run in the order scheduled.
func (c *clock) after(d time.Duration, f func()) *event {
	c.scheduled++
	e := &event{at: c.elapsed + max(d, 0), order: c.scheduled, run: f}
	heap.Push(&c.events, e)
	return e
}

func (c *clock) switchTo(t *task) {
	c.running = t
	t.resume()
}

// wait suspends the running coroutine until the first call of wake, which arrange passes to whatever is to end the wait.
func (c *clock) wait(arrange func(wake func())) {
	t, woken := c.running, false
	arrange(func() {
		if !woken {
			woken = true
			c.after(0, func() { c.switchTo(t) })
		}
	})
	t.suspend(struct{}{})
}

func (c *clock) sleep(d time.Duration) {
	if d > 0 {
		c.wait(func(wake func()) { c.after(d, wake) })
	}
}

// run moves time from each event to the next, until none is left.
func (c *clock) run() {
	for len(c.events) > 0 {
		if e := heap.Pop(&c.events).(*event); e.run != nil {
			c.elapsed = e.at
			e.run()
		}
	}
	for _, t := range c.spare {
		t.end()
	}
	c.spare = nil
}

type event struct {
	at    time.Duration
	order int
	run   func() // nil once stopped
}

// events is a heap, with the earliest on top.
type events []*event

func (h events) Len() int      { return len(h) }
func (h events) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *events) Push(e any)   { *h = append(*h, e.(*event)) }

func (h events) Less(i, j int) bool {
	return h[i].at < h[j].at || h[i].at == h[j].at && h[i].order < h[j].order
}

func (h *events) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
