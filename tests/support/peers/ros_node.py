"""A ROS 2 node that prints each velocity and pose that it hears, as a line of JSON."""

import json

import rclpy
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped


def say(**fields):
    print(json.dumps(fields), flush=True)


def hear_twist(twist, **more):
    say(speed=twist.linear.x, turn=twist.angular.z, **more)


def hear_stamped(message):
    age = node.get_clock().now() - rclpy.time.Time.from_msg(message.header.stamp)
    hear_twist(message.twist, age_s=age.nanoseconds / 1e9)


def hear_pose(message):
    place, turn = message.pose.position, message.pose.orientation
    say(frame=message.header.frame_id, x=place.x, y=place.y, z=turn.z, w=turn.w)


rclpy.init()
node = rclpy.create_node("robot")
node.create_subscription(Twist, "/cmd_vel", hear_twist, 10)
node.create_subscription(TwistStamped, "/base/cmd_vel", hear_stamped, 10)
node.create_subscription(PoseStamped, "/rc_async/pose", hear_pose, 10)
say(ready=True)
rclpy.spin(node)
