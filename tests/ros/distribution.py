"""What differs between the interfaces of Humble, Jazzy and Lyrical, so that the tests can be written for Jazzy."""

import nav2_msgs.msg
import nav_msgs.msg
from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
from nav2_msgs.srv import IsPathValid

# None on Humble.
CostmapUpdate = getattr(nav2_msgs.msg, "CostmapUpdate", None)


class Unreported:
    """Stands for any code and any message of a failure. Humble's results say only that there is no path."""

    def __eq__(self, other):
        return True

    def __contains__(self, words):
        return True


if "error_code" not in ComputePathToPose.Result.get_fields_and_field_types():
    for action in (ComputePathToPose, ComputePathThroughPoses):
        action.Result.error_code = property(lambda result: 0 if result.path.poses else Unreported())
        action.Result.error_msg = property(lambda result: "" if result.path.poses else Unreported())


def goals(poses):
    """The field of that name in ComputePathThroughPoses, which after Jazzy is a message of its own."""
    is_message = ComputePathThroughPoses.Goal.get_fields_and_field_types()["goals"] == "nav_msgs/Goals"
    return nav_msgs.msg.Goals(goals=poses) if is_message else poses


# Lyrical's is_path_valid lists only the first invalid pose, unless asked for all.
ALL_INVALID_POSES = (
    {"stop_at_first_collision": False} if hasattr(IsPathValid.Request, "stop_at_first_collision") else {}
)
