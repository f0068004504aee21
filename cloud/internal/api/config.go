package api

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/revision"
	"github.com/boomgate/boomgate/internal/bounds"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/pricelist"
)

// The lot file holds the hashes of staff's PINs, so its text is for managers.
func (a *API) configRoutes() {
	put := operation("put-lot-config", "PUT /lots/{lot}/config", "Store a lot file and send it to the lot's gates")
	preview := operation("preview-lot-config", "POST /lots/{lot}/config/preview", "Check a lot file, and say what it would change")
	put.MaxBodyBytes, preview.MaxBodyBytes = bounds.MaxFileSize+1, bounds.MaxFileSize+1
	allow(a, access.Manager, put, a.putConfig)
	allow(a, access.Manager, routine(preview), a.previewConfig)
	get := operation("get-lot-config", "GET /lots/{lot}/config", "Get the lot file in force, or an earlier one")
	get.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{"application/toml": {}}}}
	allow(a, access.Manager, get, a.getConfig)
	allow(a, access.Viewer, operation("list-lot-versions", "GET /lots/{lot}/config/versions", "List a lot's versions, and which gate runs which"), a.listVersions)
	allow(a, access.Manager, operation("get-lot-version", "GET /lots/{lot}/config/versions/{version}", "Get a version, and what it changed"), a.getVersion)
	allow(a, access.Manager, operation("roll-back-lot-config", "POST /lots/{lot}/config/rollback", "Put an earlier text in force under a new version"), a.rollBack)
}

type lotFile struct {
	InLot
	Base    int64  `query:"base" minimum:"0" doc:"The version that the file was edited from, which must still be in force. A file that still has that number is given the next"`
	RawBody []byte `contentType:"application/toml"`
}

func (in *lotFile) proposal(ctx context.Context) revision.Proposal {
	return revision.Proposal{Lot: in.Lot, Author: access.Of(ctx).Name, Text: slices.Clone(in.RawBody), Base: in.Base}
}

// LotSummary is exported so that its fields show where it is embedded.
type LotSummary = lot

type configResult struct {
	LotSummary
	revision.FileChange
}

func answerConfig(result revision.Result, err error) (*body[configResult], error) {
	if errors.Is(err, revision.ErrFaulty) {
		return nil, huma.Error422UnprocessableEntity(err.Error())
	} else if err != nil {
		return nil, err
	}
	return answer(configResult{lotOf(result.File), result.FileChange}, nil)
}

func (a *API) putConfig(ctx context.Context, in *lotFile) (*body[configResult], error) {
	return answerConfig(a.Fleet.Desk().Set(ctx, in.proposal(ctx)))
}

type configPreview struct {
	OK      bool                 `json:"ok" doc:"Whether the file would be accepted"`
	Faults  []revision.FileFault `json:"faults" nullable:"false"`
	Version int64                `json:"version" doc:"The one that would be in force, or 0 for a file that cannot be read"`
	revision.FileChange
}

func (a *API) previewConfig(ctx context.Context, in *lotFile) (*body[configPreview], error) {
	result, err := a.Fleet.Desk().Preview(ctx, in.proposal(ctx))
	preview := configPreview{OK: err == nil, Faults: revision.Faults(err), FileChange: result.FileChange}
	if err != nil && len(preview.Faults) == 0 {
		return nil, err
	}
	if result.File == nil {
		preview.Prices = []pricelist.Sample{}
	} else {
		preview.Version = result.File.Version
	}
	return answer(preview, nil)
}

type rollback struct {
	Version int64 `json:"version" minimum:"1" doc:"The one to go back to"`
	Base    int64 `json:"base,omitempty" minimum:"0" doc:"The one that must still be in force"`
}

func (a *API) rollBack(ctx context.Context, in *struct {
	InLot
	Body rollback
},
) (*body[configResult], error) {
	return answerConfig(a.Fleet.Desk().Rollback(ctx, in.Lot, access.Of(ctx).Name, in.Body.Version, in.Body.Base))
}

type configQuery struct {
	InLot
	Version int64 `query:"version" minimum:"0" doc:"An earlier version"`
}

type lotText struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

func (a *API) getConfig(ctx context.Context, in *configQuery) (*lotText, error) {
	p, err := a.Ledger.Lot(ctx, in.Lot)
	if err == nil && in.Version != 0 {
		p, err = a.Ledger.LotAt(ctx, in.Lot, in.Version)
	}
	if err != nil {
		return nil, err
	}
	return &lotText{ContentType: "application/toml", Body: p.Text}, nil
}

type versionQuery struct {
	InLot
	Before int64 `query:"before" minimum:"0" doc:"The last version already seen"`
	Limit  int   `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

type versionList struct {
	Lot      string           `json:"lot"`
	Version  int64            `json:"version" doc:"The one in force in the cloud"`
	Versions []runningVersion `json:"versions" nullable:"false"`
	More     bool             `json:"more"`
	Gates    []gateVersion    `json:"gates" nullable:"false"`
}

type runningVersion struct {
	ledger.LotVersion
	Gates []string `json:"gates" nullable:"false" doc:"Those that last said that they run it"`
}

type gateVersion struct {
	Gate    string `json:"gate"`
	Online  bool   `json:"online"`
	Version int64  `json:"version" doc:"0 for a gate that has no file, or has never been heard"`
	Refusal string `json:"refusal,omitempty" doc:"Why it refused the last file that it was sent"`
}

func (a *API) listVersions(ctx context.Context, in *versionQuery) (*body[versionList], error) {
	current, err := a.Ledger.Lot(ctx, in.Lot)
	if err != nil {
		return nil, err
	}
	if in.Before == 0 {
		in.Before = math.MaxInt64
	}
	versions, err := a.Ledger.LotVersions(ctx, in.Lot, in.Before, in.Limit+1)
	list := versionList{Lot: in.Lot, Version: current.Version, Versions: []runningVersion{}, More: len(versions) > in.Limit, Gates: []gateVersion{}}
	running := map[int64][]string{}
	for _, g := range a.Fleet.GatesOf(in.Lot) {
		gate := gateVersion{Gate: g.ID, Online: g.Online}
		if g.Status != nil {
			gate.Version, gate.Refusal = g.Status.ConfigVersion, g.Status.ConfigError
		}
		list.Gates, running[gate.Version] = append(list.Gates, gate), append(running[gate.Version], g.ID)
	}
	for _, v := range versions[:min(len(versions), in.Limit)] {
		list.Versions = append(list.Versions, runningVersion{v, append([]string{}, running[v.Version]...)})
	}
	return answer(list, err)
}

type atVersion struct {
	InLot
	Version int64 `path:"version" minimum:"1" maximum:"9007199254740992"`
}

type versionDetail struct {
	ledger.LotVersion
	Text string `json:"text" doc:"The file, with no byte order mark and Unix line ends"`
	revision.FileChange
}

func (a *API) getVersion(ctx context.Context, in *atVersion) (*body[versionDetail], error) {
	is, err := a.Ledger.LotAt(ctx, in.Lot, in.Version)
	if err != nil {
		return nil, err
	}
	versions, err := a.Ledger.LotVersions(ctx, in.Lot, in.Version+1, 2)
	var was *policy.Policy
	if len(versions) == 2 {
		was, err = a.Ledger.LotAt(ctx, in.Lot, versions[1].Version)
	}
	if err != nil {
		return nil, err
	}
	return answer(versionDetail{versions[0], revision.Plain(is), revision.Compare(was, is)}, nil)
}
