package simcli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/cli/cloudcli"
	"github.com/boomgate/boomgate/internal/cli/gatecli"
	"github.com/boomgate/boomgate/internal/sim/bench"
	"github.com/boomgate/boomgate/internal/sim/poolbench"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

func benchCommand() *cobra.Command {
	command := &cobra.Command{Use: "bench NAME", Short: "Measure the production programs", Args: cobra.NoArgs}
	// A parent that cannot run prints its help and succeeds for any unknown name.
	command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
	command.AddCommand(
		benchmark("lane", "Time a plate's last byte to the relay command", bench.Lane),
		benchmark("pool", "Run the notify pool's scenarios in virtual time, under each policy",
			func(ctx context.Context, _ bench.Setup) (poolbench.Report, error) { return poolbench.Run(ctx) }),
		benchmark("backlog", "Clear 10,000 notices from Kafka to a 300 ms provider, under each policy", bench.Backlog),
		benchmark("paid", "Time notices from Kafka to the paid flags of 100 gates", bench.Paid),
		benchmark("waiting", "Compare the cloud's memory with 10,000 and 100,000 notices waiting", bench.Waiting),
		benchmark("passes", "Time 50,000 imported passes to a gate, and paid flags meanwhile", bench.Passes),
		consoleBenchmark(),
		chaosBenchmark(),
		reserveBenchmark(),
		fleetBenchmark(),
		benchmark("catchup", "Time a month's 100,000 facts from a gate to the cloud, and cars and paid flags meanwhile", bench.CatchUp),
		benchmark("year", "Put a year of traffic through a gate's store, and count the bytes written for each car", bench.Year),
	)
	return command
}

func consoleBenchmark() *cobra.Command {
	var stays int
	command := benchmark("console", "Time the console's lists with a million stays, and with a thousand",
		func(ctx context.Context, setup bench.Setup) (bench.ConsoleResult, error) {
			return bench.Console(ctx, setup, stays)
		})
	command.Flags().IntVar(&stays, "stays", 1_000_000, "how many stays to fill the ledger with")
	return command
}

func chaosBenchmark() *cobra.Command {
	var cars int
	var seed uint64
	command := benchmark("chaos", "Kill gates, the cloud and Mosquitto under traffic, and count what is lost or doubled",
		func(ctx context.Context, setup bench.Setup) (bench.ChaosResult, error) {
			return bench.Chaos(ctx, setup, cars, seed)
		})
	command.Flags().IntVar(&cars, "cars", bench.ChaosCars, "how many cars to drive through")
	command.Flags().Uint64Var(&seed, "seed", 1, "fixes the cars and the kills")
	return command
}

func reserveBenchmark() *cobra.Command {
	var options bench.ReserveOptions
	command := benchmark("reserve", "Have 200 buyers contend for 10 slots of 500 bays, and count those sold twice",
		func(ctx context.Context, setup bench.Setup) (bench.ReserveResult, error) {
			return bench.Reserve(ctx, setup, options)
		})
	command.Flags().BoolVar(&options.Postgres, "postgres", false, "keep the ledger in a PostgreSQL of the benchmark's own")
	command.Flags().BoolVar(&options.Redis, "redis", false, "keep holds in a Redis of the benchmark's own")
	command.Flags().BoolVar(&options.KillRedis, "kill-redis", false, "as --redis, and kill it once half of the bays are sold")
	command.Flags().IntVar(&options.Replicas, "replicas", 1, "how many clouds share the buyers; more than 1 implies --postgres")
	return command
}

func fleetBenchmark() *cobra.Command {
	var options bench.FleetOptions
	command := benchmark("fleet", "Time a fact a second from each of 1,000 gates, and their reconnecting all at once",
		func(ctx context.Context, setup bench.Setup) (bench.FleetResult, error) {
			return bench.Fleet(ctx, setup, options)
		})
	command.Flags().IntVar(&options.Gates, "gates", 1000, "how many gates to connect")
	command.Flags().IntVar(&options.Seconds, "seconds", 60, "how long to time their facts for")
	command.Flags().BoolVar(&options.Postgres, "postgres", false, "use a PostgreSQL and a Mosquitto of the benchmark's own")
	command.Flags().IntVar(&options.Replicas, "replicas", 1, "how many clouds to run; more than 1 implies --postgres, and has one killed and one paused")
	return command
}

func benchmark[Result fmt.Stringer](name, summary string, run func(context.Context, bench.Setup) (Result, error)) *cobra.Command {
	command := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs}
	dir := command.Flags().String("dir", "", "a folder on the disk to measure (default: the temporary folder)")
	show := cli.JSONFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		result, err := run(command.Context(), bench.Setup{Agent: program(self, "boomgate"), Cloud: program(self, "boomgate-cloud"), Dir: *dir})
		if err != nil {
			return err
		}
		return show(result)
	}
	return command
}

// program is the binary of that name beside this one or, under go run, this one's own copy of it.
func program(self, name string) rig.Program {
	if beside, err := exec.LookPath(filepath.Join(filepath.Dir(self), name)); err == nil {
		return rig.Program{beside}
	}
	return rig.Program{self, name}
}

func builtInPrograms() []*cobra.Command {
	programs := []*cobra.Command{gatecli.Command(), cloudcli.Command()}
	for _, p := range programs {
		p.Hidden = true
	}
	return programs
}
