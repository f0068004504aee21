package sales

import (
	"time"

	"github.com/boomgate/boomgate/cloud/internal/bays"
)

const MendEvery = mendEvery

func (s *Service) Holds() bays.Holds            { return s.holds }
func (s *Service) WaitForRedis(d time.Duration) { s.front.within = d }
