package hardware

import (
	"bytes"
	"crypto/md5"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"sync"
	"time"
)

const heartbeatEvery = 100 * time.Millisecond

// Target is where a network camera posts, and as whom.
type Target struct{ Address, Username, Password string }

// Sighting is one car as a network camera recorded it.
type Sighting struct {
	Plate string
	// Age dates the record back, as a slow clock or a backlog does.
	Age time.Duration
	// Stored marks the record as sent again, if the protocol can.
	Stored  bool
	Picture []byte

	id int
	at time.Time
}

// NetworkCamera posts plates and heartbeats over HTTP. Like a real one, it keeps
// what it could not deliver, and sends that before its next plate.
type NetworkCamera struct {
	maker   maker
	target  Target
	client  *http.Client
	stop    chan struct{}
	beating sync.WaitGroup

	// sending keeps records in order, and guards the next three.
	sending sync.Mutex
	count   int
	last    Sighting
	backlog []Sighting

	mu                sync.Mutex
	unplugged, opened bool
	heartbeats        int
}

// NewNetworkCamera switches on a camera of one of [NetworkDrivers].
func NewNetworkCamera(driver string, target Target) (*NetworkCamera, error) {
	m, known := makers[driver]
	if !known {
		return nil, fmt.Errorf("there is no simulated %q camera", driver)
	}
	client := &http.Client{Transport: &http.Transport{}, Timeout: 30 * time.Second}
	c := &NetworkCamera{maker: m, target: target, client: client, stop: make(chan struct{})}
	c.beating.Go(c.beat)
	return c, nil
}

func (c *NetworkCamera) beat() {
	for {
		if c.post(c.maker.heartbeat()) == nil {
			c.locked(func() { c.heartbeats++ })
		}
		select {
		case <-c.stop:
			return
		case <-time.After(heartbeatEvery):
		}
	}
}

// Send reports a plate that is in the lane now.
func (c *NetworkCamera) Send(plate string) error { return c.See(Sighting{Plate: plate}) }

// See reports a car, and returns once the agent has answered or has proved to be away.
func (c *NetworkCamera) See(s Sighting) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	// Times on the wire are in milliseconds. Waiting for the next keeps them true to the order of events.
	now := time.Now().Truncate(time.Millisecond).Add(time.Millisecond)
	time.Sleep(time.Until(now))
	c.count++
	s.id, s.at = c.count, now.Add(-s.Age)
	c.last = s
	for c.backlog = append(c.backlog, s); len(c.backlog) > 0; {
		err := c.post(c.maker.record(c.backlog[0]))
		if away, ok := errors.AsType[*net.OpError](err); ok && away.Op == "dial" {
			for i := range c.backlog {
				c.backlog[i].Stored = true
			}
			return nil
		}
		if c.backlog = c.backlog[1:]; err != nil {
			return err
		}
	}
	return nil
}

// Repeat posts the last record again, unmarked, as a camera does that missed the reply.
func (c *NetworkCamera) Repeat() error {
	c.sending.Lock()
	defer c.sending.Unlock()
	return c.post(c.maker.record(c.last))
}

// Heartbeats counts those that were answered.
func (c *NetworkCamera) Heartbeats() (count int) {
	c.locked(func() { count = c.heartbeats })
	return count
}

// OpenedItself reports whether any reply told the camera to close its own relay.
func (c *NetworkCamera) OpenedItself() (opened bool) {
	c.locked(func() { opened = c.opened })
	return opened
}

func (c *NetworkCamera) Plug() error {
	c.locked(func() { c.unplugged = false })
	return nil
}

func (c *NetworkCamera) Unplug() error {
	c.locked(func() { c.unplugged = true })
	return nil
}

func (c *NetworkCamera) Close() error {
	close(c.stop)
	c.beating.Wait()
	c.client.CloseIdleConnections()
	return nil
}

func (c *NetworkCamera) locked(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
}

var (
	challengeField = regexp.MustCompile(`(realm|nonce)="([^"]*)"`)
	opensRelay     = regexp.MustCompile(`(?i)"info"\s*:\s*"ok"|ivs_ioctrl`)
)

func (c *NetworkCamera) post(p post) error {
	var unplugged bool
	if c.locked(func() { unplugged = c.unplugged }); unplugged {
		return ErrUnplugged
	}
	if c.maker.login == inPath {
		p.path = "/" + c.target.Username + "/" + c.target.Password + p.path
	}
	status, challenge, reply, err := c.exchange(p, "")
	if status == http.StatusUnauthorized && c.maker.login == byDigest {
		status, _, reply, err = c.exchange(p, c.answer(challenge, p.path))
	}
	c.locked(func() { c.opened = c.opened || opensRelay.Match(reply) })
	if err == nil && status != http.StatusOK {
		err = fmt.Errorf("the agent answered %d: %s", status, reply)
	}
	return err
}

func (c *NetworkCamera) exchange(p post, authorization string) (status int, challenge string, reply []byte, err error) {
	request, err := http.NewRequest(http.MethodPost, "http://"+c.target.Address+p.path, bytes.NewReader(p.body))
	if err != nil {
		return 0, "", nil, err
	}
	// A connection for each post, so that an agent that has gone always shows as a failure to dial.
	request.Close = true
	request.Header.Set("Content-Type", p.contentType)
	if authorization != "" {
		request.Header.Set("Authorization", authorization)
	} else if c.maker.login == byBasic {
		request.SetBasicAuth(c.target.Username, c.target.Password)
	}
	response, err := c.client.Do(request)
	if err != nil {
		return 0, "", nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(response.Body)
	return response.StatusCode, response.Header.Get("WWW-Authenticate"), reply, err
}

func (c *NetworkCamera) answer(challenge, path string) string {
	given := map[string]string{}
	for _, field := range challengeField.FindAllStringSubmatch(challenge, -1) {
		given[field[1]] = field[2]
	}
	sum := func(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) }
	clientNonce := rand.Text()
	secret := sum(c.target.Username + ":" + given["realm"] + ":" + c.target.Password)
	response := sum(secret + ":" + given["nonce"] + ":00000001:" + clientNonce + ":auth:" + sum("POST:"+path))
	return fmt.Sprintf(`Digest username=%q, realm=%q, nonce=%q, uri=%q, qop=auth, nc=00000001, cnonce=%q, response=%q`,
		c.target.Username, given["realm"], given["nonce"], path, clientNonce, response)
}
