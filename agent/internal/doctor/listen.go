package doctor

import (
	"errors"
	"net"
	"syscall"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/web"
)

func checkNetworkCameras(gate *config.Gate, stopped bool) (findings []Finding) {
	for _, lane := range gate.Lanes {
		t, address := topic{"listen", "camera " + lane.ID}, lane.Camera.Listen
		if address == "" || lane.Camera.Driver == config.CameraExternal {
			continue
		}
		if address == gate.Listen {
			findings = append(findings, t.fail(address+" is also the booth page's address", "choose another port"))
		} else if stopped {
			findings = append(findings, checkListen(t, address))
		}
		if web.OnLoopback(address) {
			findings = append(findings, t.warn("only a program on this computer can reach "+address,
				"for a camera on the network, use this computer's address there"))
		}
	}
	return findings
}

func checkStationAPI(api *config.StationAPI, stopped bool) (findings []Finding) {
	if api == nil {
		return nil
	}
	t := topic{"listen", "pay stations"}
	if stopped {
		findings = append(findings, checkListen(t, api.Listen))
	}
	if api.CertFile == "" && !web.OnLoopback(api.Listen) {
		findings = append(findings, t.warn("tokens cross the network in plain HTTP", "set cert_file and key_file, or keep the stations on a network of their own"))
	}
	return findings
}

func checkListen(t topic, address string) Finding {
	listener, err := net.Listen("tcp", address)
	switch {
	case err == nil:
		listener.Close()
		return t.ok("%s is free", address)
	case errors.Is(err, syscall.EADDRINUSE):
		return t.fail(address+" is in use", "stop the program that uses it (sudo ss -ltnp names it), or choose another port")
	case errors.Is(err, syscall.EACCES):
		return t.fail(address+" has a port that only root may use", "choose a port from 1024 up")
	}
	return t.fail(err.Error(), "choose an address that this computer has (ip address lists them), or 0.0.0.0 for all")
}
