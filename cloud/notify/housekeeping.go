package notify

import "slices"

// sweepsPerIdleTimeout sets how promptly idle things are found.
const sweepsPerIdleTimeout = 4

// destination returns the state for a name, and makes it if need be.
func (p *Pool) destination(name string) *destination {
	d := p.destinations[name]
	if d == nil {
		d = &destination{name: name}
		d.window, d.rank = newWindow(p.opts.Max), rankNone
		p.destinations[name] = d
	}
	if p.sweeper == nil {
		p.sweeper = p.after(p.opts.IdleTimeout/sweepsPerIdleTimeout, p.sweep)
	}
	return d
}

// sweep retires idle and broken connections and idle destinations. It stops when no destination is left.
func (p *Pool) sweep() {
	for _, d := range p.destinations {
		p.retireConnections(d, func(c *connection) bool {
			return !c.usable() || p.now.Sub(c.idleSince) >= p.opts.IdleTimeout
		})
		if d.held.Len() == 0 && p.now.Sub(d.lastUsed) >= p.opts.IdleTimeout {
			p.forget(d)
		}
	}
	p.sweeper = nil
	if len(p.destinations) > 0 {
		p.sweeper = p.after(p.opts.IdleTimeout/sweepsPerIdleTimeout, p.sweep)
	}
}

// forget removes a destination that holds no jobs.
func (p *Pool) forget(d *destination) {
	d.pause.stop()
	p.retireConnections(d, func(*connection) bool { return true })
	delete(p.destinations, d.name)
}

// forgetAll empties a drained pool, and returns its connections for the caller to close.
func (p *Pool) forgetAll() (idle []*connection) {
	p.lock()
	defer p.unlock()
	p.sweeper.stop()
	for _, d := range p.destinations {
		idle, d.idle = append(idle, d.idle...), nil
		p.forget(d)
	}
	return idle
}

func (p *Pool) retireConnections(d *destination, due func(*connection) bool) {
	var retired []*connection
	d.idle = slices.DeleteFunc(d.idle, func(c *connection) bool {
		if !due(c) {
			return false
		}
		retired = append(retired, c)
		return true
	})
	p.discard(retired...)
}
