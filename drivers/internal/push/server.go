package push

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"
)

// servers holds the open addresses. A port belongs to the whole process, so this does too.
var servers = struct {
	sync.Mutex
	at map[string]*server
}{at: map[string]*server{}}

// server is one address, open for as long as a camera uses it.
type server struct {
	http   http.Server
	nonces *nonces
	// cameras is by username, and is guarded by servers.
	cameras map[string]*session
	// ended closes once the address is free again.
	ended chan struct{}
}

// join starts to pass a camera's posts to its session.
func join(address, username string, camera *session) (*server, error) {
	servers.Lock()
	defer servers.Unlock()
	s := servers.at[address]
	if s == nil {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return nil, fmt.Errorf("%w; check that listen is an address of this computer that nothing else uses", err)
		}
		s = &server{nonces: newNonces(), cameras: map[string]*session{}, ended: make(chan struct{})}
		s.http = http.Server{
			Handler: s, MaxHeaderBytes: 16 << 10,
			ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 10 * time.Minute,
		}
		go func() {
			defer close(s.ended)
			_ = s.http.Serve(listener)
		}()
		servers.at[address] = s
	}
	if s.cameras[username] != nil {
		return nil, fmt.Errorf("another camera on %s is named %q; check username", address, username)
	}
	s.cameras[username] = camera
	return s, nil
}

func (s *server) leave(address, username string) {
	servers.Lock()
	defer servers.Unlock()
	delete(s.cameras, username)
	if len(s.cameras) == 0 {
		_ = s.http.Close()
		<-s.ended
		delete(servers.at, address)
	}
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := http.MaxBytesReader(w, r.Body, maxBody)
	login := loginOf(r)
	servers.Lock()
	camera := s.cameras[login.username]
	servers.Unlock()

	proven := camera != nil && login.proves(camera.password)
	if proven && (login.digest == nil || s.nonces.spend(login)) {
		camera.serve(w, r, body)
		return
	}
	if camera != nil && !proven && login.proof != "" {
		host, _, _ := net.SplitHostPort(r.RemoteAddr)
		camera.complain(fmt.Errorf("a post from %s had the wrong password; check the camera's against password_file", host))
	}
	// A camera that is still sending when the connection closes never sees the challenge.
	_, _ = io.Copy(io.Discard, body)
	w.Header().Set("WWW-Authenticate", s.nonces.challenge(proven))
	http.Error(w, "give the camera's username and password by Digest, by Basic, or as the path /USERNAME/PASSWORD", http.StatusUnauthorized)
}
