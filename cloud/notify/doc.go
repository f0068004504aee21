// Package notify delivers calls to many destinations as fast as each can take them, and no faster.
//
// A [Pool] keeps a queue, a self-adjusting window and a breaker for each destination, and serves the destinations in
// rotation under a global size that follows demand. It keeps order per key, retries failed calls, and tells the
// submitter how each [Delivery] ended. It stores nothing: what must survive a restart belongs in the caller's database.
//
// A pool needs no goroutine of its own. It is ready when [New] returns, and [Pool.Drain] ends it.
//
// The global size follows the load factor of Rao Hao, Computer Technology and Development 2017(3),
// doi 10.3969/j.issn.1673-629X.2017.03.039.
package notify
