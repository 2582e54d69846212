<?xml version="1.0" encoding="UTF-8"?>
<!-- A new client often finds a node only at its next announcement, by default up to 3 s later. -->
<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="arm_stack" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <leaseAnnouncement>
            <sec>0</sec>
            <nanosec>300000000</nanosec>
          </leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
