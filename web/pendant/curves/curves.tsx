import { Button } from "../controls/button";
import { Choice } from "../controls/choice";
import { setting } from "../controls/setting";
import { control, controller } from "../link/boards";
import { ask } from "../link/socket";
import { loopOptions } from "../servo/words";
import { Comparison } from "./comparison";
import { Injection } from "./faults";
import { joint as chosenJoint, JointChoice } from "./joint";
import { Live } from "./live";
import { comparing } from "./state";

const positionLoop = setting(
  () => controller.value.loop,
  (loop) => ask("set_loop", { loop }),
);

export function Curves() {
  const [joint, loop] = [chosenJoint.value, positionLoop.shown.value];
  return (
    <>
      <div class="row">
        <JointChoice id="curve-joint" class="grow" />
        <Choice
          id="position-loop"
          label="Position loop"
          disabled={!control.value}
          value={loop}
          options={loopOptions(loop)}
          onChoose={positionLoop.change}
        />
        <Button
          id="compare"
          label="Compare loops"
          pressed={comparing.value}
          onPress={() => {
            comparing.value = !comparing.value;
          }}
        >
          Compare
        </Button>
      </div>
      {comparing.value ? <Comparison joint={joint} /> : <Live joint={joint} />}
      <Injection joint={joint.name} />
    </>
  );
}
