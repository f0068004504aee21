package api

import (
	"context"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/enroll"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/pki"
)

func (a *API) mqttRoutes() {
	allowInScope(a, access.Admin, operation("list-mqtt-users", "GET /mqtt-users", "List the MQTT users whose lots are all yours"), a.listMQTTUsers)
	allowInScope(a, access.Admin, operation("put-mqtt-user", "PUT /mqtt-users/{name}", "Make an MQTT user, or change its lots"), a.putMQTTUser)
	allowInScope(a, access.Admin, operation("delete-mqtt-user", "DELETE /mqtt-users/{name}", "Remove an MQTT user, and revoke its certificate"), a.deleteMQTTUser)
	allowInScope(a, access.Admin, operation("certify-mqtt-user", "POST /mqtt-users/{name}/certificate", "Issue an MQTT user's certificate, and revoke those of its other keys"), a.certifyMQTTUser)
	allow(a, access.Admin, operation("equip-mosquitto", "POST /mosquitto", "Issue Mosquitto's certificate, with its ACL and its CRL"), a.equipMosquitto)
}

type mqttUserList struct {
	Users []ledger.MQTTUser `json:"users" nullable:"false"`
}

func (a *API) listMQTTUsers(ctx context.Context, _ *struct{}) (*body[mqttUserList], error) {
	users, err := a.Ledger.MQTTUsers(ctx)
	return answer(mqttUserList{slices.DeleteFunc(users, func(u ledger.MQTTUser) bool { return !u.Within(access.Of(ctx).Scope) })}, err)
}

// OfMQTTUser is the path of an MQTT user.
type OfMQTTUser struct {
	Name string `path:"name" pattern:"^[a-z0-9_-]{1,64}$" patternDescription:"1 to 64 of a-z, 0-9, - and _"`
}

type mqttUserLots struct {
	OfMQTTUser
	Body struct {
		Lots []string `json:"lots" minItems:"1" maxItems:"1000" nullable:"false"`
	}
}

func (a *API) putMQTTUser(ctx context.Context, in *mqttUserLots) (*body[ledger.MQTTUser], error) {
	scope := access.Of(ctx).Scope
	for _, lot := range in.Body.Lots {
		if !scope.Covers(lot) {
			return nil, notYourLot(lot)
		}
		if err := config.CheckID(lot); err != nil {
			return nil, huma.Error422UnprocessableEntity("lots: " + err.Error())
		}
	}
	user, err := a.Ledger.PutMQTTUser(ctx, scope, in.Name, in.Body.Lots)
	return answer(user, a.enforced(ctx, err))
}

func (a *API) deleteMQTTUser(ctx context.Context, in *OfMQTTUser) (*struct{}, error) {
	return nil, a.enforced(ctx, a.Ledger.DeleteMQTTUser(ctx, access.Of(ctx).Scope, in.Name))
}

type certificateRequest struct {
	Request string `json:"request" maxLength:"8192" doc:"A certificate request in PEM, for an ECDSA key on P-256. Only its key is used"`
}

func (a *API) keyIn(request certificateRequest) (pki.PublicKey, error) {
	if a.Office == nil {
		return pki.PublicKey{}, errNotEnrolling
	}
	key, err := pki.ParseRequest(request.Request)
	if err != nil {
		return key, huma.Error422UnprocessableEntity("request: " + err.Error())
	}
	return key, nil
}

type mqttUserRequest struct {
	OfMQTTUser
	Body certificateRequest
}

func (a *API) certifyMQTTUser(ctx context.Context, in *mqttUserRequest) (*body[enroll.UserPapers], error) {
	key, err := a.keyIn(in.Body)
	if err != nil {
		return nil, err
	}
	return answer(a.Office.CertifyUser(ctx, access.Of(ctx).Scope, in.Name, key))
}

func (a *API) equipMosquitto(ctx context.Context, in *body[certificateRequest]) (*body[enroll.MosquittoPapers], error) {
	key, err := a.keyIn(in.Body)
	if err != nil {
		return nil, err
	}
	if a.Office.Enforce != nil {
		return nil, huma.Error409Conflict(`this cloud runs its own broker; set mqtt.broker to Mosquitto's "tls://" address first`)
	}
	return answer(a.Office.ForMosquitto(ctx, key))
}
