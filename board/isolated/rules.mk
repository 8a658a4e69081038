# The isolated signer in simulation.

demo-isolated: build/stamps/isolated-soft-core build/stamps/isolated-firmware build/bin/k1core
	$(call shown_step,demo-isolated) $(PYTHON_HERE) -m board.isolated.demo build/isolated/demo
