package api

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/fleet"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/sync/wire"
)

func (a *API) remoteRoutes() {
	const lane = "/lots/{lot}/gates/{gate}/lanes/{lane}"
	allow(a, access.Viewer, operation("list-lanes", "GET /lots/{lot}/lanes", "Show the lanes of a lot's gates as they are now"), a.listLanes)
	allow(a, access.Operator, operation("open-lane", "POST "+lane+"/open", "Open an arm from afar, at most once for each id"), a.openLane)
	allow(a, access.Operator, operation("acknowledge-lane", "POST "+lane+"/acknowledge", "End a help call"), a.acknowledgeLane)
	allow(a, access.Viewer, operation("list-commands", "GET /lots/{lot}/commands", "List what was asked of a lot's lanes from afar"), a.listCommands)
	allow(a, access.Viewer, answersJPEG(operation("get-lane-picture", "GET "+lane+"/picture", "Fetch the picture of the car in a lane")), a.getLanePicture)
	allow(a, access.Viewer, answersJPEG(operation("get-stay-picture", "GET /lots/{lot}/stays/{stay}/pictures/{side}", "Fetch a stay's picture from its gate")), a.getStayPicture)
}

// AtLane is the path of a lane.
type AtLane struct {
	InLot
	Gate string `path:"gate" pattern:"^[a-z0-9_-]{1,64}$" patternDescription:"1 to 64 of a-z, 0-9, - and _"`
	Lane string `path:"lane" pattern:"^[a-z0-9_-]{1,64}$" patternDescription:"1 to 64 of a-z, 0-9, - and _"`
}

func (at AtLane) command(ctx context.Context, id uuid.UUID, action wire.Action, reason string) ledger.RemoteCommand {
	return ledger.RemoteCommand{ID: id, Lot: at.Lot, Gate: at.Gate, Lane: at.Lane, Action: action, Author: access.Of(ctx).Name, Reason: reason}
}

type liveLaneList struct {
	Gates []fleet.GateLanes `json:"gates" nullable:"false"`
}

func (a *API) listLanes(ctx context.Context, in *InLot) (*body[liveLaneList], error) {
	_, err := a.Ledger.Lot(ctx, in.Lot)
	return answer(liveLaneList{a.Fleet.Lanes(ctx, in.Lot)}, err)
}

type remoteOpening struct {
	ID     string  `json:"id" format:"uuid" doc:"A new UUID for each opening. Sending it again opens nothing, and gives the outcome of the first"`
	Reason string  `json:"reason" maxLength:"200"`
	Turn   *uint64 `json:"turn,omitempty" doc:"The lane's, as the author saw it. If the lane has moved on, nothing is done"`
}

type openRequest struct {
	AtLane
	Body remoteOpening
}

func (a *API) openLane(ctx context.Context, in *openRequest) (*body[ledger.RemoteCommand], error) {
	id, err := uuid.Parse(in.Body.ID)
	if err != nil || id == uuid.Nil {
		return nil, huma.Error422UnprocessableEntity("id: give a new UUID")
	}
	reason := strings.Join(strings.Fields(in.Body.Reason), " ")
	if reason == "" {
		return nil, huma.Error422UnprocessableEntity("reason: say why the arm is to open")
	}
	return answer(a.Fleet.Command(ctx, in.command(ctx, id, wire.Open, reason), in.Body.Turn))
}

func (a *API) acknowledgeLane(ctx context.Context, in *AtLane) (*body[ledger.RemoteCommand], error) {
	return answer(a.Fleet.Command(ctx, in.command(ctx, ids.New(), wire.Acknowledge, ""), nil))
}

type commandQuery struct {
	InLot
	Paging
}

type commandList struct {
	Commands []ledger.RemoteCommand `json:"commands" nullable:"false"`
	More     bool                   `json:"more"`
}

func (a *API) listCommands(ctx context.Context, in *commandQuery) (*body[commandList], error) {
	if _, err := a.Ledger.Lot(ctx, in.Lot); err != nil {
		return nil, err
	}
	commands, more, err := page(ctx, &in.Paging, func(ctx context.Context, p ledger.Page) ([]ledger.RemoteCommand, error) {
		return a.Ledger.Commands(ctx, in.Lot, p)
	})
	return answer(commandList{commands, more}, err)
}

type jpegFile struct {
	ContentType  string `header:"Content-Type"`
	NoSniff      string `header:"X-Content-Type-Options"`
	CacheControl string `header:"Cache-Control"`
	Body         []byte
}

func answersJPEG(op huma.Operation) huma.Operation {
	op.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{"image/jpeg": {}}}}
	return op
}

func (a *API) picture(ctx context.Context, gate ledger.Gate, picture wire.Picture) (*jpegFile, error) {
	jpeg, err := a.Fleet.Picture(ctx, gate, picture)
	if errors.Is(err, fleet.ErrUnreachable) {
		return nil, huma.Error502BadGateway(err.Error())
	}
	return &jpegFile{"image/jpeg", "nosniff", "no-store", jpeg}, err
}

type lanePictureQuery struct {
	AtLane
	Car uint64 `query:"car" doc:"The car's serial. Without it, the car that is there now"`
}

func (a *API) getLanePicture(ctx context.Context, in *lanePictureQuery) (*jpegFile, error) {
	return a.picture(ctx, ledger.Gate{ID: in.Gate, Lot: in.Lot}, wire.Picture{Lane: in.Lane, Car: in.Car})
}

type stayPictureQuery struct {
	InLot
	Stay string `path:"stay"`
	Side string `path:"side" enum:"entry,exit"`
}

func (a *API) getStayPicture(ctx context.Context, in *stayPictureQuery) (*jpegFile, error) {
	id, _ := uuid.Parse(in.Stay) // No stay has the nil id.
	s, err := a.Ledger.Stay(ctx, id)
	if errors.Is(err, ledger.ErrNotFound) || err == nil && s.Lot != in.Lot {
		return nil, huma.Error404NotFound(fmt.Sprintf("there is no stay %.70q", in.Stay))
	} else if err != nil {
		return nil, err
	}
	passage := s.Entry
	if in.Side == "exit" {
		passage = nil
		if s.Exit != nil {
			passage = &s.Exit.Passage
		}
	}
	if passage == nil || passage.Gate == "" {
		return nil, huma.Error404NotFound("no gate saw this stay's " + in.Side)
	}
	return a.picture(ctx, ledger.Gate{ID: passage.Gate, Lot: in.Lot}, wire.Picture{Stay: s.ID, Side: in.Side})
}
